// Runs the recipes of docs/deploying.md as they are printed there.
import { appendFileSync, copyFileSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { execa } from "execa";
import { expect, onTestFinished, vi } from "vitest";
import { freePort } from "../../src/system/port.js";
import { write } from "../generator/support.js";
import { repository, scratch } from "../support/cli.js";
import { build, generate } from "../support/project.js";

const TOKEN = "a-token-for-the-tests";

/** Gives the app in `folder` every recipe, and a built server in mcp/. */
export async function layOutApp(folder) {
  const page = readFileSync(join(repository, "docs/deploying.md"), "utf8");
  for (const [, code, path] of page.matchAll(/^```js\n(\/\/ (\S+\.m?js)[^]*?)^```/gm)) {
    write(folder, path, code);
  }
  const root = await generate(["--tools", "none", "--transport", "http"]);
  copyFileSync(new URL("fixtures/tools.ts", import.meta.url), join(root, "src/tools/fixtures.ts"));
  appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./fixtures.js";\n');
  await build(root);
  for (const path of ["build", "package.json"]) {
    cpSync(join(root, path), join(folder, "mcp", path), { recursive: true });
  }
  write(folder, "mcp/.env", `MCP_AUTH_TOKENS=ann:${TOKEN}\nMCP_JOB_WAIT_SECONDS=3\n`);
}

export const quietEnv = () => ({
  PATH: process.env.PATH,
  HOME: scratch(),
  NEXT_TELEMETRY_DISABLED: "1",
  DO_NOT_TRACK: "1",
  DENO_NO_UPDATE_CHECK: "1",
});

async function startApp(folder, [command, ...args]) {
  const port = await freePort();
  const url = new URL(`http://127.0.0.1:${port}/api/mcp`);
  const app = execa(command, args, {
    cwd: folder,
    env: { ...quietEnv(), PORT: String(port), MCP_PUBLIC_URL: url.href },
    extendEnv: false,
    all: true,
    reject: false,
  });
  let log = "";
  app.all.on("data", (data) => (log += data));
  onTestFinished(async ({ task }) => {
    app.kill("SIGKILL");
    await app;
    if (task.result?.state === "fail") console.error(log);
  });
  await vi.waitFor(() => fetch(url), { timeout: 30_000, interval: 50 });
  return url;
}

async function useAsClient(url, era) {
  const client = new Client(
    { name: "test", version: "1" },
    {
      versionNegotiation: { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" },
      capabilities: { elicitation: { form: {} } },
    },
  );
  const asked = [];
  client.setRequestHandler("elicitation/create", ({ params }) => {
    asked.push(params.message);
    return { action: "accept", content: { confirm: true } };
  });
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  const call = async (name, args, options) => {
    const result = await client.callTool({ name, arguments: args }, options);
    expect(result.isError, JSON.stringify(result)).toBeFalsy();
    return result.structuredContent;
  };
  try {
    expect(client.getServerVersion()).toMatchObject({ name: "my-server", version: "0.1.0" });
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("count");

    const once = { counter: `${era} ü`, idempotency_key: `count-${era}` };
    expect(await call("count", once)).toEqual({ user: "ann", total: 1 });
    expect(await call("count", once)).toMatchObject({ total: 1, _notice: expect.any(String) });

    expect(await call("wipe", { idempotency_key: `wipe-${era}` })).toEqual({ wiped: true });
    expect(asked).toEqual(["Wipe it?"]);

    // The job ends only once its progress has arrived, which a host that buffers would prevent.
    let released;
    const onprogress = () => (released ??= call("release", { gate: era }));
    const job = await call("wait", { gate: era }, { onprogress });
    await released;
    expect(job).toMatchObject({ status: "completed" });
  } finally {
    await client.close();
  }
}

/** Starts an app, and uses the server in it with the SDK's client, in both eras. */
export async function proveMounted(folder, command) {
  const url = await startApp(folder, command);
  expect((await fetch(url, { method: "POST", body: "{}" })).status).toBe(401);
  await Promise.all(["modern", "legacy"].map((era) => useAsClient(url, era)));
}
