// Follows docs/tutorial.md: its commands, its files and its transcript.
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createMcpServer, mcpGen, repository, scratch, scratchEnv } from "./support/cli.js";

const page = readFileSync(join(repository, "docs/tutorial.md"), "utf8");
const withoutTime = (text) => text.trim().replace(/\d{4}-[\d-]+T[\d:.]+Z/g, "TIME");

test("the tutorial works as written", { timeout: 300_000 }, async () => {
  const env = scratchEnv();
  let cwd = scratch();

  async function run(line) {
    const [program, ...args] = line.split(" ");
    if (program === "cd") {
      cwd = join(cwd, args[0]);
      // In place of the install, which the test of the packed package covers.
      return symlinkSync(join(repository, "node_modules"), join(cwd, "node_modules"), "junction");
    }
    const programs = {
      "create-mcp-server": () => createMcpServer([...args, "--no-install"], { cwd, env }),
      "mcp-gen": () => mcpGen(args, { cwd, env }),
      npm: () => execa("npm", args, { cwd, env, extendEnv: false, reject: false }),
    };
    const { exitCode, stdout, stderr } = await programs[program]();
    expect(exitCode, `${line}\n${stdout}\n${stderr}`).toBe(0);
    return stdout;
  }

  for (const [, language, code] of page.matchAll(/^```(\w+)\n([^]*?)^```/gm)) {
    if (language === "ts") writeFileSync(join(cwd, /^\/\/ (\S+)/.exec(code)[1]), code);
    if (language === "sh") for (const line of code.trim().split("\n")) await run(line);
    if (language !== "console") continue;
    for (const [, line, shown] of code.matchAll(/^\$ (.*)\n([^$]*)/gm)) {
      expect(withoutTime(await run(line))).toBe(withoutTime(shown));
    }
  }
  expect(readFileSync(join(cwd, ".mcp.json"), "utf8")).toContain("build/index.js");
});
