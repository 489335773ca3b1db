import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { mcpGen, repository } from "../support/cli.js";
import {
  factory,
  fastMcp,
  lowLevel,
  lowLevelV2,
  project,
  returned,
  sources,
  v1,
  v2,
} from "./fixtures.js";

const description = 'R&D\'s "fast" `${total}` */ \\ <b>\nsecond line';
const fields = "customer:string,limit?:int,tags:string[],status:open|closed";
const addTool = (cwd, ...args) => mcpGen(["add-tool", ...args, "--json"], { cwd });

async function buildAndConnect(root) {
  await execa("tsc", { cwd: root, preferLocal: true, localDir: repository });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [join(root, "build/index.js")],
    stderr: "pipe",
  });
  let log = "";
  transport.stderr.on("data", (chunk) => (log += chunk));
  const client = new Client({ name: "test", version: "1.0.0" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return { client, log: () => log };
}

test.each([
  ["SDK v2, zod 4", factory, { [v2]: v2, zod: "zod" }],
  ["SDK v2, zod 3", factory, { [v2]: v2, zod: "zod3" }],
  ["SDK v1, zod 4", returned, { [v1]: v1, zod: "zod" }],
  ["SDK v1, zod 3", returned, { [v1]: v1, zod: "zod3" }],
  ["low-level SDK v1, no zod", lowLevel, { [v1]: v1 }],
  ["low-level SDK v2, zod 4", lowLevelV2, { [v2]: v2, zod: "zod" }],
  ["low-level SDK v2, no zod", lowLevelV2, { [v2]: v2 }],
])(
  "%s: the new tools compile, are listed truthfully, guard their calls and mask errors",
  async (_, files, uses) => {
    const root = project(files, uses);
    const write = await addTool(
      join(root, "src"),
      "send_invoice",
      "--kind=write",
      `--description=${description}`,
      `--input=${fields}`,
      "--output=invoice_id:string",
    );
    expect(write.exitCode, write.stderr).toBe(0);
    expect(write.stderr).toContain("within one process");
    expect(
      (await addTool(root, "count", "--kind", "read", "--input", "ids?:number[]")).exitCode,
    ).toBe(0);

    const path = join(root, "src/tools/send-invoice.ts");
    const text = readFileSync(path, "utf8");
    const body = `const number = ++runs;
    await new Promise((resolve) => setTimeout(resolve, 20));
    if (_args.customer === "crash") throw new Error("password=hunter2");
    if (_args.customer === "nobody") throw new ToolError("No such customer.");
    if (_args.customer) return { invoice_id: String(number) };`;
    writeFileSync(path, `${text.replace(/\/\/ TODO.*/, body)}let runs = 0;\n`);

    const { client, log } = await buildAndConnect(root);
    const tools = Object.fromEntries((await client.listTools()).tools.map((t) => [t.name, t]));
    expect(Object.keys(tools).sort()).toEqual(["count", "ping", "send_invoice"]);
    expect(tools.count.annotations.readOnlyHint).toBe(true);
    expect(tools.send_invoice).toMatchObject({
      description,
      annotations: { readOnlyHint: false, idempotentHint: false },
      inputSchema: {
        required: ["customer", "tags", "status", "idempotency_key"],
        properties: { limit: { type: "integer" }, status: { enum: ["open", "closed"] } },
      },
    });

    expect((await client.callTool({ name: "ping", arguments: {} })).content).toEqual([]);
    expect(tools.count.inputSchema.additionalProperties).toBe(false);

    const send = (customer, key, more) =>
      client.callTool({
        name: "send_invoice",
        arguments: {
          customer,
          tags: [],
          status: "open",
          idempotency_key: `test-key-${key}`,
          ...more,
        },
      });
    const refusal = (words) => ({
      isError: true,
      content: [{ text: expect.stringMatching(words) }],
    });

    const [first, second] = await Promise.all([send("ada", 1), send("ada", 1)]);
    expect(first.structuredContent).toEqual({ invoice_id: "1" });
    expect(second.structuredContent).toEqual({
      invoice_id: "1",
      _notice: expect.stringContaining("Replay"),
    });
    expect(second.content.at(-1).text).toContain("Replay");
    expect(await send("bo", 1)).toMatchObject(refusal("has already happened"));
    // SDK v1 shows zod's issues as JSON, with their quotes escaped.
    expect(await send("ada", 1, { limt: 5 })).toMatchObject(
      refusal(
        /limt\W+is not a declared argument. The nearest is\W+limit.*keep the idempotency_key/,
      ),
    );
    expect(await send(7, 2)).toMatchObject({ isError: true });
    expect(await send("ada", 2, { limit: 2 ** 53 })).toMatchObject({ isError: true });

    // The second run fails and frees its key, so the call that waited is the third.
    const [nobody, third] = await Promise.all([send("nobody", 2), send("ada", 2)]);
    expect(nobody).toMatchObject(refusal("^No such customer.$"));
    expect(third.structuredContent).toEqual({ invoice_id: "3" });

    const crash = await send("crash", 3);
    expect(crash.isError).toBe(true);
    expect(JSON.stringify(crash)).not.toContain("hunter2");
    const [, id] = /Internal error (\w+)\. The outcome is unknown/.exec(crash.content[0].text);
    await expect.poll(log, { timeout: 20_000 }).toMatch(new RegExp(`${id}.*hunter2`));
    expect((await send("crash", 3)).content[0]).toEqual(crash.content[0]);
    expect((await send("ada", 4)).structuredContent).toEqual({ invoice_id: "5" });

    const count = (input) => client.callTool({ name: "count", arguments: input });
    expect(await count({})).toMatchObject(refusal("src/tools/count.ts"));
    expect(await count({ ids: [1, -(2 ** 53)] })).toMatchObject(refusal("as a string"));
    expect(await count({ id: 1 })).toMatchObject(refusal(/The nearest is\W+ids/));
  },
);

test.each([
  ["v1", returned, { [v1]: v1, zod: "zod" }, (authInfo) => ({ authInfo })],
  ["v2", factory, undefined, (authInfo) => ({ http: { authInfo } })],
])(
  "on SDK %s a write's keys are each user's own, and only the latest are kept",
  async (_, files, uses, contextOf) => {
    const root = project(files, uses);
    await addTool(root, "pay");
    const path = join(root, "src/tools/pay.ts");
    writeFileSync(
      path,
      `${readFileSync(path, "utf8").replace(/\/\/ TODO.*/, "return `${++runs}`;")}let runs = 0;\n`,
    );
    let handler;
    (await import(path)).registerPayTool({ registerTool: (...args) => ((handler = args[2]), {}) });
    const pay = async (key, auth) =>
      (await handler({ idempotency_key: key }, contextOf(auth))).content[0].text;

    expect(await pay("k", { token: "a", extra: { sub: "ann" } })).toBe("1");
    expect(await pay("k", { token: "refreshed", extra: { sub: "ann" } })).toBe("1");
    expect(await pay("k", { token: "b", clientId: "app" })).toBe("2");
    expect(await pay("k", { token: "c", clientId: "app" })).toBe("3");
    for (let key = 0; key < 9998; key++) await pay(key);
    expect(await pay("k", { token: "b" })).toBe("2");
    expect(await pay("k", { token: "a", extra: { sub: "ann" } })).toBe("10002");
  },
);

test.each([
  [factory, ["pay", "--kind", "rerunnable"], "takes the runtime"],
  [factory, ["pay", "--kind", "task"], "takes the runtime"],
  [factory, ["pay", "--kind", "handle"], "takes the runtime"],
  [factory, ["ping", "--kind", "read"], "already has the tool ping"],
  [{ ...factory, "src/tools/pay.ts": "// mine" }, ["pay"], "src/tools/pay.ts already exists"],
  [lowLevel, ["ping"], "already has the tool ping"],
  [fastMcp, ["ping"], "already has the tool ping"],
])("refusal %# changes nothing", async (files, args, message) => {
  const root = project(files);
  const { exitCode, json } = await addTool(root, ...args);
  expect([exitCode, json.ok]).toEqual([2, false]);
  expect(json.error).toContain(message);
  expect(sources(root)).toEqual(files);
});

test("--dry-run lists the changes and writes nothing", async () => {
  const root = project(factory);
  const { json } = await addTool(root, "pay", "--dry-run");
  expect(json.changes).toEqual([
    { action: "create", path: "src/tools/pay.ts" },
    { action: "update", path: "src/index.ts" },
  ]);
  expect(sources(root)).toEqual(factory);
});

test("the lines to add by hand are printed, and are in the JSON", async () => {
  const root = project({ "src/index.ts": `import { McpServer } from "${v2}";\nmake(McpServer);` });
  const { exitCode, json, stderr } = await addTool(root, "pay");
  expect(exitCode).toBe(0);
  expect(json.manual.lines).toEqual([
    'import { registerPayTool } from "./tools/pay.js";',
    "registerPayTool(server);",
  ]);
  for (const line of json.manual.lines) expect(stderr).toContain(line);
});

test("a fastmcp tool refuses undeclared keys, and runs a write once for each user's key", async () => {
  const root = project(fastMcp, { zod: "zod" });
  await addTool(root, "pay", "--input", "cents:int");
  const path = join(root, "src/tools/pay.ts");
  const body = "if (_args.cents) return `${++runs}`;";
  writeFileSync(path, `${readFileSync(path, "utf8").replace(/\/\/ TODO.*/, body)}let runs = 0;\n`);
  let tool;
  (await import(path)).registerPayTool({ addTool: (added) => (tool = added) });
  const pay = async (args, session) => {
    const parsed = tool.parameters.parse({ idempotency_key: "test-key", ...args });
    return (await tool.execute(parsed, { session })).content[0].text;
  };

  expect(await pay({ cents: 0 })).toContain("src/tools/pay.ts");
  await expect(pay({ cents: 1, cnets: 2 })).rejects.toThrow(/cnets.*The nearest is\W+cents/);
  expect(await pay({ cents: 1 }, { userId: "ann" })).toBe("1");
  expect(await pay({ cents: 1 }, { userId: "ann", token: "refreshed" })).toBe("1");
  expect(await pay({ cents: 1 }, { apiKey: "b" })).toBe("2");
  expect(await pay({ cents: 1 }, { apiKey: "c" })).toBe("3");
  expect(await pay({ cents: 1 }, { apiKey: "c", requestId: "r2", createdAt: 5 })).toBe("3");
  expect(await pay({ cents: 1 }, { apiKey: "b" })).toBe("2");
});

test("memory does not grow with the project: 12 MB of source fit in a heap of 96 MB", async () => {
  const text = `import type { McpServer } from "${v2}";\n${"f(a, [1, 2], { b: 3 });\n".repeat(5000)}`;
  const many = Array.from({ length: 100 }, (_, index) => [`src/part${index}.ts`, text]);
  const cwd = project({ ...factory, ...Object.fromEntries(many) });
  const env = { NODE_OPTIONS: "--max-old-space-size=96" };
  const { exitCode, stderr } = await mcpGen(["add-tool", "pay", "--yes"], { cwd, env });
  expect(exitCode, stderr).toBe(0);
});

test("a write compiles in a project without Node's types, and is reported by its own name", async () => {
  const root = project({
    "src/index.ts": factory["src/index.ts"].replace("ping", "send-mail"),
    "tsconfig.json": JSON.stringify({
      compilerOptions: {
        module: "nodenext",
        lib: ["es2022"],
        types: [],
        skipLibCheck: true,
        preserveSymlinks: true,
        noEmit: true,
      },
    }),
  });
  rmSync(join(root, "node_modules/@types"), { recursive: true });
  expect((await addTool(root, "pay_bill")).json.name).toBe("pay-bill");
  await execa("tsc", { cwd: root, preferLocal: true, localDir: repository });
});
