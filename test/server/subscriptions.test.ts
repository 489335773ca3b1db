import { describe, expect, it, onTestFinished, vi } from "vitest";
import { subscriptions } from "../../templates/typescript/project/src/runtime/subscriptions/index.js";
import {
  defineResource,
  eras,
  KEY,
  memoryStore,
  replica,
  testClient,
  tool,
  ToolError,
  z,
} from "../runtime/support.js";

const features = [subscriptions];
const note = (more) =>
  defineResource({
    name: "note",
    description: "A note.",
    uri: "note://notes/{id}",
    read: () => "text",
    ...(!more?.uri && { variables: z.object({ id: z.string() }) }),
    ...more,
  });
const touch = tool(
  "rerunnable",
  async ({ uri, fail }, ctx) => {
    await ctx.resourceUpdated(uri);
    if (fail) throw new ToolError("No.");
    return "done";
  },
  { input: z.object({ uri: z.string(), fail: z.boolean().optional() }) },
);
const [A, B, LAST] = ["a", "b", "last"].map((id) => `note://notes/${id}`);
let keys = 0;
const touching = (uri, more) => ({ uri, idempotency_key: `key-${1000 + keys++}`, ...more });
const until = (check) => vi.waitFor(check, 8000);

/** Opens a stream, and collects what it says: URIs, "list", and "end". */
async function listen(server, user = "ann") {
  const notifications = { resourceSubscriptions: [A, LAST], resourcesListChanged: true };
  const response = await server.post("subscriptions/listen", { notifications }, { user });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const heard = [];
  void (async () => {
    for (let read; !(read = await reader.read()).done;) {
      if (!response.ok || !read.value.startsWith("event")) continue;
      const { method, params, result } = JSON.parse(read.value.split("data: ")[1]);
      if (result) heard.push("end");
      else if (!method.endsWith("acknowledged")) heard.push(params.uri ?? "list");
    }
  })();
  onTestFinished(() => reader.cancel());
  return { heard, status: response.status, cancel: () => reader.cancel() };
}

describe("over HTTP", () => {
  const options = { features, tools: [touch], resources: [note()] };

  it("tells only that user, on another replica, of what was committed and asked for", async () => {
    const store = memoryStore();
    const [one, two] = [await replica({ ...options, store }), await replica({ ...options, store })];
    await one.call(touching(A)); // Before anyone listens.
    const [ann, bo] = [await listen(two), await listen(two, "bo")];
    await one.call(touching(A, { fail: true }));
    await one.call(touching(B));
    await one.call(touching(LAST));
    await one.call(touching(A), { user: "bo" });
    await until(() => expect([ann.heard, bo.heard]).toEqual([[LAST], [A]]));
    await one.call(touching(LAST));
    await until(() => expect(ann.heard).toEqual([LAST, LAST]));
  });

  it("takes an update from one of the author's routes", async () => {
    const routes = (app, { resourceUpdated }) =>
      app.post("/hook", async (c) => (await resourceUpdated("ann", A), c.text("ok")));
    const server = await replica({ ...options, server: { routes } });
    const { heard } = await listen(server);
    await server.fetch("/hook", { method: "POST" });
    await until(() => expect(heard).toEqual([A]));
  });

  it.each([
    ["hidden", {}, { visible: ({ name }) => name !== "note" }],
    ["needs a scope", { scopes: ["admin"] }, {}],
  ])("says nothing of a resource that is %s", async (_, more, definition) => {
    const resources = [note({ uri: "note://notes/a", ...more }), note({ name: "last", uri: LAST })];
    const server = await replica({ ...options, resources, server: definition });
    const { heard } = await listen(server);
    for (const uri of [A, LAST]) await server.call(touching(uri));
    await until(() => expect(heard).toContain(LAST));
    expect(heard).toEqual([LAST]);
  });

  it("announces a list that a write has changed, on another replica", async () => {
    const store = memoryStore();
    const list = async (ctx) =>
      (await ctx.store.list()).entries.map(({ key }) => ({
        uri: `note://notes/${key}`,
        name: key,
      }));
    const tools = [tool("write", async (_, ctx) => (await ctx.store.set("a", 1), "done"))];
    const start = () => replica({ features, store, tools, resources: [note({ list })] });
    const { heard } = await listen(await start());
    await (await start()).call(KEY);
    await until(() => expect(heard).toEqual(["list"]));
  });

  it("caps the streams of each user, and ends them at shutdown", async () => {
    const server = await replica(options);
    for (let n = 0; n < 11; n++) await server.post("subscriptions/listen", { notifications: {} });
    const streams = await Promise.all(Array.from({ length: 11 }, () => listen(server)));
    expect(streams.map(({ status }) => status)).toEqual([...Array(10).fill(200), 429]);
    expect((await listen(server, "bo")).status).toBe(200);
    await streams[0].cancel();
    await until(async () => expect((await listen(server)).status).toBe(200));
    await server.routes.close();
    await until(() => expect(streams[1].heard).toEqual(["end"]));
  });

  it("tells of an update later if `visible` fails for a moment", async () => {
    let failures = 0;
    const visible = ({ kind }) => kind === "tool" || failures-- <= 0 || Promise.reject(new Error());
    const server = await replica({ ...options, server: { visible } });
    const { heard } = await listen(server);
    failures = 1;
    await server.call(touching(A));
    await until(() => expect(heard).toEqual([A]));
  });

  it.each(["its token expires", "the server closes"])(
    "ends a stream if %s while it is being opened",
    async (event) => {
      const claims = event === "its token expires" ? { exp: Date.now() / 1000 } : {};
      async function list() {
        if (event === "the server closes") void server.routes.close();
        await new Promise((resolve) => setTimeout(resolve, 20));
        return [];
      }
      const server = await replica({
        features,
        resources: [note({ list })],
        server: { authenticate: () => ({ user: "ann", claims }) },
        env: { MCP_AUTH: "custom" },
      });
      const { heard } = await listen(server);
      await vi.waitFor(() => expect(heard).toEqual(["end"]), 3000);
    },
  );

  it("offers a legacy client nothing, since it has no stream to hear it on", async () => {
    const server = await replica(options);
    const hello = {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "c", version: "1" },
    };
    const { result } = await server.rpc("initialize", hello, { era: "legacy" });
    expect(result.capabilities.resources).toEqual({ listChanged: false });
  });
});

it.each(eras)("tells a connected client of updates and of a changed list: %s", async (era) => {
  const listed = [];
  const client = await testClient({
    era,
    features,
    tools: [touch],
    resources: [note({ list: () => listed })],
  });
  onTestFinished(() => client.close());
  const heard = [];
  client.setNotificationHandler(
    "notifications/resources/updated",
    ({ params }) => void heard.push(params.uri),
  );
  client.setNotificationHandler(
    "notifications/resources/list_changed",
    () => void heard.push("list"),
  );
  if (era === "legacy") await client.subscribeResource({ uri: A });
  else await client.listen({ resourceSubscriptions: [A], resourcesListChanged: true });
  for (const uri of [B, A]) await client.call("work", touching(uri));
  await until(() => expect(heard).toEqual([A]));
  listed.push({ uri: B, name: "b" }); // As when a file is saved.
  await until(() => expect(heard).toEqual([A, "list"]));
});
