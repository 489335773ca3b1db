import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { freePort } from "../../src/system/port.js";
import { scratchEnv } from "../support/cli.js";
import { generate } from "../support/project.js";
import { edit } from "./support.js";

test("dev restarts on a change to the source or .env, and outlives a syntax error", async () => {
  const root = await generate(["--tools", "hello", "--store", "memory", "--auth", "none"]);
  const port = await freePort();
  const env = { ...scratchEnv(), PORT: String(port) };
  const options = { cwd: root, env, extendEnv: false, reject: false };
  const dev = execa(process.execPath, ["scripts/dev.js", "http"], options);
  onTestFinished(() => void dev.kill());
  let log = "";
  dev.stderr.on("data", (data) => (log += data));
  const until = (check) => vi.waitFor(check, { timeout: 30_000 });
  const serves = async (text) => {
    const reply = await fetch(`http://127.0.0.1:${port}/mcp`, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
    });
    expect(await reply.text()).toContain(text);
  };
  await until(() => serves('"hello"'));

  edit(root, "src/tools/hello.ts", (text) => `${text}const (`);
  await until(() => expect(log).toContain("hello.ts"));
  // The last good server goes on, and may still load files.
  expect(existsSync(join(root, "build/main.js"))).toBe(true);
  edit(root, "src/tools/hello.ts", (text) =>
    text
      .replace(/const \($/, "")
      .replace(/description: .*/, 'description: process.env.TEXT ?? "Edited.",'),
  );
  await until(() => serves("Edited."));
  edit(root, ".env", (text) => `${text}TEXT=Configured.\n`);
  await until(() => serves("Configured."));

  dev.kill();
  await dev;
  await expect(serves("")).rejects.toThrow("fetch failed");
}, 120_000);
