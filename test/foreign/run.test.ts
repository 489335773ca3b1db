import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { mcpGen, repository } from "../support/cli.js";
import { factory, lowLevel, project, returned, sources, v1, v2 } from "./fixtures.js";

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
])("%s: the new tools compile, are listed truthfully and mask errors", async (_, files, uses) => {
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
  expect(write.stderr).toContain("Nothing stores the idempotency_key");
  expect((await addTool(root, "count", "--kind", "read")).exitCode).toBe(0);

  const path = join(root, "src/tools/send-invoice.ts");
  const text = readFileSync(path, "utf8");
  expect(text).toContain("Nothing here stores `idempotency_key`");
  const body = `if (_args.customer === "crash") throw new Error("password=hunter2");
    if (_args.customer === "nobody") throw new ToolError("No such customer.");
    if (_args.customer) return { invoice_id: _args.idempotency_key };`;
  writeFileSync(path, text.replace(/\/\/ TODO.*/, body));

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

  const send = (customer) =>
    client.callTool({
      name: "send_invoice",
      arguments: { customer, tags: [], status: "open", idempotency_key: "key-0001" },
    });
  expect((await send("ada")).structuredContent).toEqual({ invoice_id: "key-0001" });
  expect(await send(7)).toMatchObject({ isError: true });
  expect(await send("nobody")).toMatchObject({ content: [{ text: "No such customer." }] });
  const crash = await send("crash");
  expect(crash.isError).toBe(true);
  expect(JSON.stringify(crash)).not.toContain("hunter2");
  const [, id] = /Internal error (\w+)\. The outcome is unknown/.exec(crash.content[0].text);
  await expect.poll(log, { timeout: 20_000 }).toMatch(new RegExp(`${id}.*hunter2`));
  expect((await client.callTool({ name: "count", arguments: {} })).isError).toBeFalsy();
});

test.each([
  [factory, ["pay", "--kind", "rerunnable"], "takes the runtime"],
  [factory, ["pay", "--kind", "task"], "takes the runtime"],
  [factory, ["pay", "--kind", "handle"], "takes the runtime"],
  [factory, ["ping", "--kind", "read"], "already has the tool ping"],
  [{ ...factory, "src/tools/pay.ts": "// mine" }, ["pay"], "src/tools/pay.ts already exists"],
  [lowLevel, ["pay"], "tools/list handler"],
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
  const root = project({ ...factory, "src/http.ts": factory["src/index.ts"] });
  const { exitCode, json, stderr } = await addTool(root, "pay");
  expect(exitCode).toBe(0);
  expect(json.manual.lines).toEqual([
    'import { registerPayTool } from "./tools/pay.js";',
    "registerPayTool(server);",
  ]);
  for (const line of json.manual.lines) expect(stderr).toContain(line);
});
