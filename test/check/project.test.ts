// Both checks on real generated projects.
import { appendFileSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "@redis/client";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { mcpGen, scratch } from "../support/cli.js";
import { lacks, startDatabase } from "../support/databases.js";
import { build, generate } from "../support/project.js";
import { cachedInspector, inspectorEnv } from "./inspector.js";

beforeAll(cachedInspector);

async function built(flags, name) {
  const root = await generate(flags.split(" "), name);
  await build(root);
  return root;
}

const check = (cwd, flags, env) =>
  mcpGen(["check", "--json", ...flags], { cwd, env: { ...inspectorEnv, ...env } });
const strict = ["--strict", "--timeout", "50"];
const kinds = ["read", "idempotent", "rerunnable", "write", "task", "handle"];
const everyKind = kinds.map((kind) => `my_${kind}:${kind}`).join(",");

test.each([
  [`--tools shop,hello,${everyKind}`, ["stdio", "http"]],
  ["--transport http --auth oauth --store postgres", ["http"]],
  ["--transport http --auth none --store redis --tools hello", ["http"]],
  ["--transport stdio --store memory --tools none", ["stdio"]],
])("a project made with %s is clean under --strict", async (flags, transports) => {
  const root = await built(flags, "A Name That Is Longer Than Clients Like");
  const { exitCode, json } = await check(join(root, "src"), strict);
  expect(json).toMatchObject({
    findings: [],
    notes: [],
    transports: transports.map((transport) => ({ transport, eras: ["modern", "legacy"] })),
  });
  expect(exitCode).toBe(0);
});

test.each(["stdio", "http"])(
  "a question over %s is cancelled, and is no error",
  async (transport) => {
    const root = await generate(["--transport", transport, "--tools", "none"]);
    writeFileSync(
      join(root, "src/tools/index.ts"),
      `import { defineTool } from "../runtime/index.js";
    export const wipe = defineTool({
      name: "wipe", description: "Wipes.", effect: "idempotent", confirm: () => "Sure?", run: () => "Wiped.",
    });`,
    );
    await build(root);
    expect((await check(root, ["--timeout", "50", "--call", "wipe"])).json).toMatchObject({
      ok: true,
      findings: [{ id: "call-failed", level: "warning", seen: [expect.stringContaining("asked")] }],
    });
  },
);

test("neither check uses the store, port or users of .env, or leaves a file", async () => {
  const root = await built("--auth oauth");
  const real = [
    "MCP_STORE_URL=sqlite:real.db",
    "PORT=1",
    "MCP_PUBLIC_URL=https://notes.invalid/mcp",
    "MCP_OAUTH_ISSUER=https://login.invalid",
  ];
  writeFileSync(join(root, ".env"), real.join("\n"));
  const before = readdirSync(root);
  const env = { HOME: scratch(), TMPDIR: scratch() };

  const { json } = await check(root, ["--inspector"], env);
  expect(json.cells).toMatchObject(Array(4).fill({ ok: true, called: "search_orders" }));
  const checked = await check(root, [...strict, "--call", "search_orders"], env);
  expect(checked.json).toMatchObject({ ok: true });
  expect(checked.json.transports.map(({ called }) => called)).toEqual([true, undefined]);
  expect([readdirSync(root), readdirSync(env.HOME), readdirSync(env.TMPDIR)]).toEqual([
    before,
    [],
    [],
  ]);
});

test.skipIf(lacks("redis"))("the smoke test opens a real store and writes no record", async () => {
  const database = await startDatabase("redis");
  onTestFinished(() => database.stop());
  const root = await built("--transport stdio --store redis");
  const { json } = await check(root, ["--inspector", "--store-url", database.url]);
  expect(json).toMatchObject({ ok: true, store: { ok: true }, notes: [] });
  const redis = await createClient({ url: database.url }).connect();
  const keys = await redis.keys("*");
  redis.destroy();
  // A server that lives for a second also starts to purge, which sets "swept".
  expect(keys.filter((key) => key !== "mcp:my-server:swept")).toEqual(["mcp:my-server:format"]);
});

test("a missing build, a failed start and a stale build are each named", async () => {
  const root = await generate(["--tools", "hello"]);
  expect(await check(root, [])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("npm run build"),
  });

  appendFileSync(join(root, ".env"), "MCP_RATE_LIMIT=many\n");
  utimesSync(await build(root), 0, 0);
  const stderr = expect.stringContaining("MCP_RATE_LIMIT");
  expect((await check(root, strict)).json).toMatchObject({
    findings: [
      { id: "stdio-crash", stderr },
      { id: "http-unreachable", stderr },
    ],
    notes: [expect.stringContaining("src has changed")],
  });
});
