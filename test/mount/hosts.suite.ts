// `npm run test:mount`. These hosts are large, so they are installed in a temporary folder.
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, test } from "vitest";
import { readJson, write } from "../generator/support.js";
import { scratch, scratchEnv } from "../support/cli.js";
import { layOutApp, proveMounted, quietEnv } from "./support.js";

const hosts = {
  next: "16.5.3",
  react: "19.3.1",
  "react-dom": "19.3.1",
  bun: "1.5.0",
  deno: "2.9.6",
};
const folder = scratch();
const program = (name) => join(folder, "node_modules/.bin", name);

beforeAll(async () => {
  await layOutApp(folder);
  const dependencies = { ...hosts, ...readJson(folder, "mcp/package.json").dependencies };
  write(folder, "package.json", JSON.stringify({ private: true, dependencies }));
  const install = ["install", "--no-audit", "--no-fund", "--prefer-offline"];
  await execa("npm", install, { cwd: folder, extendEnv: false, env: scratchEnv() });
});

test("the handler works in a Next.js route", async () => {
  await execa(program("next"), ["build"], { cwd: folder, extendEnv: false, env: quietEnv() });
  await proveMounted(folder, [program("next"), "start", "--hostname", "127.0.0.1"]);
});

test("the handler works on Bun", () => proveMounted(folder, [program("bun"), "bun.mjs"]));

test("the handler works on Deno", () =>
  proveMounted(folder, [join(folder, "node_modules/deno/deno"), "run", "-A", "deno.mjs"]));
