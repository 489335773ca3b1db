// Installs each rival once, at its pinned versions, in a cache folder outside the project.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

const cache = process.env.BENCH_CACHE ?? join(homedir(), ".cache/create-mcp-server-bench");

const PINNED = {
  textbook: [
    "@modelcontextprotocol/server@2.6.0",
    "@modelcontextprotocol/node@2.1.2",
    "hono@4.13.28",
    "zod@4.6.7",
  ],
  xmcp: ["xmcp@1.1.3", "@xmcp-dev/compiler@1.1.3", "zod@4.6.7"],
  "mcp-framework": ["mcp-framework@0.2.22", "zod@3.25.76"],
  "mcp-use": ["mcp-use@2.5.2", "zod@4.6.7"],
  // The last two take the place of the pure-Python event loop and HTTP parser.
  fastmcp: ["fastmcp==4.2.11", "uvloop==0.24.0", "httptools==0.9.0"],
};

/** The folder of the rival's install. */
export async function installed(name) {
  const cwd = join(cache, name);
  const packages = PINNED[name];
  const stamp = join(cwd, "installed");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === packages.join(" ")) return cwd;

  console.error(`Installing ${packages[0]} in ${cwd}…`);
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });
  if (name === "fastmcp") {
    await execa("python3", ["-m", "venv", "venv"], { cwd });
    await execa(join(cwd, "venv/bin/pip"), ["install", ...packages], { cwd });
  } else {
    writeFileSync(join(cwd, "package.json"), '{ "private": true }');
    await execa("npm", ["install", "--ignore-scripts", "--save-exact", ...packages], { cwd });
  }
  writeFileSync(stamp, packages.join(" "));
  return cwd;
}
