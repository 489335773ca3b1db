// A project that several people work on: branches, other line ends and other formatters.
import { join } from "node:path";
import { execa } from "execa";
import { format } from "oxfmt";
import { expect, test } from "vitest";
import { createMcpServer, mcpGen, scratch, scratchEnv } from "../support/cli.js";
import { generate } from "../support/project.js";
import { age, edit, read, snapshot, write } from "./support.js";

const git = (cwd, ...args) =>
  execa("git", ["-c", "user.name=test", "-c", "user.email=test@localhost", ...args], {
    cwd,
    env: scratchEnv(),
    extendEnv: false,
  });

async function commit(root) {
  await git(root, "add", "-A", "--", ".", ":!node_modules");
  await git(root, "commit", "-qm", "Work");
}

async function succeed(cwd, ...args) {
  const { exitCode, json, stderr } = await mcpGen([...args, "--json"], { cwd });
  expect(exitCode, stderr).toBe(0);
  return json;
}

/** Formats a project as Prettier does, with settings far from ours. */
async function restyle(root) {
  const options = { printWidth: 60, singleQuote: true, semi: false, tabWidth: 4 };
  for (const [path, text] of Object.entries(snapshot(root))) {
    if (/\.([jt]s|json|md|ya?ml)$/.test(path))
      write(root, path, (await format(path, text, options)).code);
  }
}

test("two branches that each add items merge cleanly, and check out with LF", async () => {
  const root = await generate(["--tools", "hello"]);
  await git(root, "init", "-qb", "main");
  await commit(root);
  for (const branch of ["one", "two"]) {
    await git(root, "checkout", "-qb", branch, "main");
    await succeed(root, "add-tool", `the_very_long_handle_${branch}`, "--kind", "handle");
    await succeed(root, "add-prompt", `prompt_${branch}`);
    await commit(root);
  }

  await git(root, "merge", "--no-edit", "one");

  const clone = scratch();
  await git(root, "clone", "-q", "--config", "core.autocrlf=true", root, clone);
  expect(Object.values(snapshot(join(clone, "src"))).join()).not.toContain("\r");
  for (const name of ["the_very_long_handle_one", "the_very_long_handle_two", "prompt_one"]) {
    expect((await succeed(clone, "remove", name)).edited).toEqual([]);
  }
  expect(read(clone, "src/tools/index.ts").match(/^export/gm)).toHaveLength(1);
  expect(Object.keys(snapshot(join(clone, ".mcp-gen/added")))).toEqual(["prompt-two.json"]);
});

test.each(["src/prompts/index.ts", ".mcp-gen/project.json"])(
  "conflict markers in %s are named, and nothing is written",
  async (path) => {
    const cwd = await generate(["--tools", "hello"]);
    edit(cwd, path, (text) => text.replace("\n", "\n<<<<<<< HEAD\n=======\n>>>>>>> other\n"));
    const before = snapshot(cwd);

    for (const args of [["add-tool", "a"], ["remove", "hello"], ["upgrade"]]) {
      const { exitCode, stderr } = await mcpGen(args, { cwd });
      expect(stderr).toContain(`${path} has conflict markers, from line 2`);
      expect(exitCode).toBe(2);
    }
    expect(snapshot(cwd)).toEqual(before);
  },
);

test("another formatter's work counts as no edit, and a real edit still does", async () => {
  const root = await generate(["--tools", "shop,cart:handle,mine:read"]);
  const changed = ["src/runtime/index.ts", "src/runtime/api/errors.ts", "compose.yaml"];
  const withFault = (text) => text.replace(/^(export|services).*/m, "$& // a fault");
  for (const path of changed.slice(0, 2)) age(root, path, withFault);
  edit(root, changed[1], (text) => `${text}\nexport const mine = "kept";\n`);
  edit(root, "src/tools/mine.ts", (text) => text.replace('"read"', '"write"'));
  await restyle(root);

  expect(await succeed(root, "upgrade", "--store", "postgres")).toMatchObject({ kept: [] });
  expect(changed.map((path) => read(root, path)).join()).not.toContain("a fault");
  expect(read(root, changed[1])).toMatch(/mine = .kept/);

  expect((await mcpGen(["add-tool", "place_order"], { cwd: root })).exitCode).toBe(2);
  for (const name of ["shop", "cart"]) await succeed(root, "remove", name);
  const { json } = await mcpGen(["remove", "mine", "--json"], { cwd: root });
  expect(json).toMatchObject({ ok: false, edited: ["src/tools/mine.ts"] });
});

test("a new repository's own .gitattributes is kept, and wins over ours", async () => {
  const root = scratch();
  write(root, ".gitattributes", "*.png binary\n");

  await createMcpServer([root, "--no-install", "--no-git", "--tools", "none"]);

  expect(read(root, ".gitattributes")).toMatch(/merge=union\n\*\.png binary\n$/);
});
