// Holds the TypeScript runtime to every vector in spec/vectors.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Installation } from "../../templates/typescript/project/src/runtime/engine/installation.js";
import {
  fromText,
  parseJson,
} from "../../templates/typescript/project/src/runtime/engine/sent-values.js";
import { safeText } from "../../templates/typescript/project/src/runtime/engine/text.js";
import { withoutAbsent } from "../../templates/typescript/project/src/runtime/engine/tools/checked-call.js";
import { identityOf } from "../../templates/typescript/project/src/runtime/hosts/node/identity.js";
import * as dataKeys from "../../templates/typescript/project/src/runtime/store/data-keys.js";
import {
  canonicalJson,
  fingerprint,
} from "../../templates/typescript/project/src/runtime/store/ids.js";
import { put, Scope } from "../../templates/typescript/project/src/runtime/store/scope.js";
import { memoryStore, replica, tokens, tool, ToolError, z } from "../runtime/support.js";
import { cancelOf, FORMS, TASKS } from "../runtime/wire.js";
import { commit, query, useDatabase } from "../stores/support.js";
import { lacks } from "../support/databases.js";
import { vectorFiles, vectors } from "./vectors.js";

const checked = ["backend-names"];

function each(file, check) {
  checked.push(file);
  const { cases, ...shared } = vectors(file);
  describe(file, () => test.for(cases)("$name", (vector) => check(vector, shared)));
}

/** A server whose user has the records in `before`, and a way to read all of that user's. */
async function serverWith({ user = "ann", before = {}, namespace = "test" }, options) {
  const auth =
    user === "local" ? { MCP_AUTH: "none" } : { MCP_AUTH_TOKENS: `${user}:${tokens.ann}` };
  const server = await replica({ ...options, env: { ...auth, MCP_STORE_NAMESPACE: namespace } });
  const scope = new Scope(server.store, user);
  await scope.commit(
    [],
    Object.entries(before).map(([key, value]) => put(key, value)),
  );
  async function records() {
    const rows = await server.store.list(scope.id, "", "", 100);
    return Object.fromEntries(rows.map(({ key, value }) => [key, JSON.parse(value)]));
  }
  return { ...server, records };
}

each("canonical-json", ({ valueJson, canonical, digest }) => {
  expect(canonicalJson(JSON.parse(valueJson))).toBe(canonical);
  expect(fingerprint(JSON.parse(valueJson))).toBe(digest);
});

each("scopes", ({ userJson, scope }) => {
  expect(new Scope(memoryStore(), JSON.parse(userJson)).id).toBe(scope);
});

each("text", ({ text, safe }) => expect(safeText(text)).toBe(safe));

each("data-keys", ({ keyJson, stored, cursor, refused }) => {
  const key = JSON.parse(keyJson);
  if (refused) return expect(() => dataKeys.encodeKey(key)).toThrow(RangeError);
  expect([dataKeys.encodeKey(key), dataKeys.decodeKey(stored)]).toEqual([stored, key]);
  expect([dataKeys.cursorAfter(stored), dataKeys.keyOfCursor(cursor)]).toEqual([cursor, stored]);
});

each("arguments", ({ sentJson, refused, canonical, ...digests }, { schema }) => {
  const read = () => fromText(parseJson(sentJson), schema, { MCP_MAX_ELEMENTS: 100 });
  if (refused) return expect(read).toThrow("Nothing was done");
  expect(canonicalJson(read())).toBe(canonical);
  expect(digests).toMatchObject({
    fingerprint: fingerprint(read()),
    meaning: fingerprint(withoutAbsent(read(), schema)),
  });
});

each("record-names", async (vector) => {
  const { tool: name, keyJson, configuration, record, refused } = vector;
  const tools = [tool("rerunnable", () => "ran", { name })];
  const { call, records } = await serverWith(vector, { tools, identity: { configuration } });
  expect((await call({ idempotency_key: JSON.parse(keyJson) }, { name })).isError).toBe(refused);
  const answered = Object.entries(await records()).filter(([, value]) => value.result);
  expect(answered.map(([key]) => key)).toEqual(refused ? [] : [record]);
});

each("configurations", ({ declared, environment, configuration }) => {
  const { env } = process;
  const cwd = vi.spyOn(process, "cwd").mockReturnValue("/home/ann");
  onTestFinished(() => void ((process.env = env), cwd.mockRestore()));
  process.env = environment;
  const settings = z.object(Object.fromEntries(declared.map((name) => [name, z.string()])));
  const identity = identityOf({ transport: "stdio", storeUrl: "sqlite:", settings });
  expect(identity.configuration).toBe(configuration);
});

test("a setting that is marked as a path is another one in another folder", () => {
  onTestFinished(() => void (vi.unstubAllEnvs(), vi.restoreAllMocks()));
  const settings = z.object({ NOTES_DIR: z.string().meta({ path: "directory" }).optional() });
  function configuration(cwd, value) {
    vi.spyOn(process, "cwd").mockReturnValue(cwd);
    vi.stubEnv("NOTES_DIR", value);
    return identityOf({ transport: "stdio", storeUrl: "sqlite:", settings }).configuration;
  }
  expect(configuration("/a", "notes")).not.toBe(configuration("/b", "notes"));
  expect(configuration("/a", "notes")).toBe(configuration("/b", "/a/notes"));
  expect(configuration("/a", "~/notes")).toBe(configuration("/b", "~/notes"));
});

each("forwarded-keys", async ({ user, recordName, meaning, install, forwarded, ...identity }) => {
  const store = memoryStore();
  await new Scope(store, null).commit([], [put("install", install)]);
  const installation = new Installation(store, identity);
  expect(await installation.forwardedKey(user, recordName, meaning)).toBe(forwarded);
});

each("cancels", async ({ sessionId, requestIdJson, record }) => {
  const { post, records } = await serverWith({});
  const headers = { "mcp-session-id": sessionId || undefined };
  await post("", {}, { era: "legacy", headers, body: cancelOf(JSON.parse(requestIdJson)) });
  expect(await records()).toEqual({ [record]: expect.any(Number) });
});

const numbered = { input: z.object({ n: z.int().optional() }), output: z.object({ n: z.int() }) };

each("questions", async ({ tool: name, effect, arguments: args, subject }) => {
  const tools = [tool(effect, () => {}, { ...numbered, name, confirm: () => "Sure?" })];
  const { call, records } = await serverWith({}, { tools });
  const { requestState } = await call(args, { name, capabilities: FORMS });
  expect(await records()).toEqual({ [`confirm:${requestState}`]: subject });
});

async function checkState(vector, longRunning, send) {
  const { effect, body, forwarded, says, after } = vector;
  const keys = [];
  async function run(_input, ctx) {
    keys.push(ctx.idempotencyKey);
    if (body.startsWith("set")) await ctx.store.set("a", 1);
    if (body.endsWith("return")) return { n: 7 };
    throw body.endsWith("refuse") ? new ToolError("No.") : new Error("It crashed.");
  }
  const began = Date.now();
  const tools = [tool(effect, run, { ...numbered, longRunning })];
  const server = await serverWith(vector, { tools });
  const reply = await send(server);
  await Promise.all([...server.engine.runningTasks.values()].map(({ done }) => done));

  const now = expect.toSatisfy(
    (time) => Number.isInteger(time) && time >= began && time <= Date.now(),
  );
  const places = new Map([
    ["$now", now],
    ["$any", expect.anything()],
  ]);
  const expected = JSON.stringify(after).replaceAll("$id", reply.result?.taskId);
  expect(JSON.stringify(reply)).toContain(says);
  expect(keys).toEqual(forwarded ? [forwarded] : []);
  expect(await server.records()).toEqual(
    JSON.parse(expected, (_, value) => places.get(value) ?? value),
  );
}

each("key-states", (vector) =>
  checkState(vector, false, ({ rpc }) =>
    rpc("tools/call", { name: "work", arguments: vector.arguments }),
  ),
);

each("task-states", (vector) =>
  checkState(vector, true, ({ rpc }) =>
    rpc(vector.request, vector.params, { capabilities: TASKS }),
  ),
);

const NAMES = {
  sqlite: "SELECT name FROM sqlite_master WHERE name LIKE 'mcp%'",
  redis: ["KEYS", "*"],
  postgres: `SELECT tablename AS name FROM pg_tables WHERE tablename LIKE 'mcp%'
    UNION SELECT proname FROM pg_proc WHERE proname LIKE 'mcp%'`,
};

for (const [kind, command] of Object.entries(NAMES)) {
  describe.skipIf(lacks(kind))("backend-names", () => {
    const database = useDatabase(kind);
    const cases = vectors("backend-names").cases.filter(({ feature }) => feature === kind);
    const allNames = async () =>
      (await query(kind, database.url, command)).map((row) => row.name ?? row);

    test.for(cases)("$name", async ({ namespace, names }) => {
      const earlier = await allNames();
      const store = await database.open(namespace);
      const { id } = new Scope(store, "ann");
      await commit(store, [put("a", 1, 600_000)], [], id);
      await store.count?.(id, "rate", 60_000);
      // The purge sets "swept" in its own time.
      const isNew = (name) => !earlier.includes(name) && !name.endsWith(":swept");
      expect((await allNames()).filter(isNew).sort()).toEqual(names);
    });
  });
}

test("no file of vectors is left out", () => {
  expect(checked.toSorted()).toEqual(vectorFiles.toSorted());
});
