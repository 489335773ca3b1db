import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { mcpGen } from "../support/cli.js";
import { build, generate } from "../support/project.js";

const read = (root, path) => readFileSync(join(root, path), "utf8");
const secretOf = (root) => /^MCP_SECRET=(\w{32,})$/m.exec(read(root, ".env"))?.[1];
const holdsLogin = (root) => [
  existsSync(join(root, "src/runtime/login/index.ts")),
  read(root, "package.json").includes("oauth4webapi"),
];

it("gives login's code to those who choose it, and keeps their secret", async () => {
  const root = await generate();
  const upgrade = (auth) => mcpGen(["upgrade", "--auth", auth], { cwd: root });
  expect(holdsLogin(root)).toEqual([false, false]);

  const { stdout, stderr } = await upgrade("login");
  expect(stdout + stderr).toMatch(/127.0.0.1:3000\/login\/callback.*MCP_LOGIN_ALLOW\./s);
  expect(holdsLogin(root)).toEqual([true, true]);
  const secret = secretOf(root);
  expect(secret).toBeDefined();

  await upgrade("token");
  expect(holdsLogin(root)).toEqual([false, false]);
  await upgrade("login");
  expect(secretOf(root)).toBe(secret);
});

it("checks a new project through a whole sign-in, and says what remains", async () => {
  const root = await generate(["--auth", "login", "--transport", "http"]);
  expect(secretOf(root)).toBeDefined();
  await build(root);
  const { stdout, exitCode } = await mcpGen(["check"], { cwd: root });
  expect(stdout).toContain("MCP_LOGIN_PROVIDER, MCP_LOGIN_CLIENT_ID");
  expect(exitCode).toBe(0);
});
