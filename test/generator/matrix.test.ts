import { createHash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { draftProject } from "../../src/commands/create.js";
import {
  authChoices,
  packageManagers,
  storeChoices,
  transportChoices,
} from "../../src/core/answers.js";
import { projectPlan } from "../../src/project/project.js";
import { parseToolList } from "../../src/core/tool-list.js";
import { kinds } from "../../src/core/tool-spec.js";
import { applyPlan } from "../../src/system/apply.js";
import { repository, scratch } from "../support/cli.js";
import { generate, script } from "../support/project.js";
import { awkwardText, read, readJson, write } from "./support.js";

const toolLists = ["none", ["shop", "hello", ...kinds.map((kind) => `my_${kind}:${kind}`)].join()];
const combinations = transportChoices.flatMap((transport) =>
  storeChoices.flatMap((store) =>
    authChoices.flatMap((auth) =>
      packageManagers.flatMap((packageManager) =>
        toolLists.map((tools) => ({ tools, answers: { transport, store, auth, packageManager } })),
      ),
    ),
  ),
);

const folder = scratch();
const projects = [];
/** Of the projects whose TypeScript is the same, the first. */
const distinct = new Map();

beforeAll(async () => {
  for (const [index, { tools, answers }] of combinations.entries()) {
    const directory = join(folder, `${index}-${Object.values(answers).join("-")}`, "notes");
    const plan = projectPlan(
      await draftProject({
        directory,
        answers: { ...answers, id: "0123abcd" },
        tools: parseToolList(tools),
      }),
    );
    const files = new Map(plan.changes.map(({ path, text }) => [path, text]));
    projects.push({ answers, files });
    const sources = JSON.stringify([...files].filter(([path]) => path.endsWith(".ts")));
    const key = createHash("sha256").update(sources).digest("hex");
    if (distinct.has(key)) continue;
    distinct.set(key, directory);
    applyPlan(plan);
  }
  symlinkSync(join(repository, "node_modules"), join(folder, "node_modules"), "junction");
});

const tool = (name, args) =>
  execa(name, args, { cwd: folder, preferLocal: true, all: true, reject: false });

test("every combination of answers type-checks", async () => {
  const roots = [...distinct.values()];
  // One program for all, so that the libraries' declarations are read once.
  const include = roots.flatMap((root) => [join(root, "src"), join(root, "test")]);
  write(
    folder,
    "tsconfig.json",
    JSON.stringify({ extends: join(roots[0], "tsconfig.json"), include }),
  );

  expect(await tool("tsc", [])).toMatchObject({ all: "", exitCode: 0 });
  expect(roots).toHaveLength(72);
}, 600_000);

test("every combination passes its linter, and its formatter changes nothing", async () => {
  const roots = [...distinct.values()];

  const lint = await tool("oxlint", ["--deny-warnings", ...roots]);
  expect(lint.exitCode, lint.all).toBe(0);
  const format = await tool("oxfmt", ["--check", ...roots]);
  expect(format.exitCode, format.all).toBe(0);
}, 300_000);

test("a project declares what it imports, at exact versions, and nothing it has no use for", () => {
  for (const { answers, files } of projects) {
    const { dependencies, devDependencies } = JSON.parse(files.get("package.json"));
    const declared = { ...dependencies, ...devDependencies };
    const imported = [...files]
      .filter(([path]) => /\.[jt]s$/.test(path))
      .flatMap(([, text]) => [
        ...text.matchAll(/(?:from |import\()"((?:@[\w-]+\/)?[\w:-]+)[^"]*"/g),
      ])
      .map((match) => match[1])
      .filter((name) => !isBuiltin(name));

    expect(imported.filter((name) => !declared[name])).toEqual([]);
    // hono is the listener's peer dependency.
    expect(
      Object.keys(dependencies).filter((name) => name !== "hono" && !imported.includes(name)),
    ).toEqual([]);
    expect(Object.values(declared).filter((version) => !/^\d+\.\d+\.\d+$/.test(version))).toEqual(
      [],
    );

    const otherStores = storeChoices.filter(
      (store) => store !== answers.store && store !== "memory",
    );
    const otherTransport = { stdio: ["http"], http: ["stdio"], both: [] }[answers.transport];
    const unwanted = new RegExp(
      `^src/runtime/(store/|hosts/node/)?(${[...otherStores, ...otherTransport, "upstream"].join("|")})`,
    );
    expect([...files.keys()].filter((path) => unwanted.test(path))).toEqual([]);
  }
});

test("the built command, with its precompiled templates, writes what the source does", async () => {
  const tools = toolLists[1];
  const root = await generate(["--tools", tools, "--description", awkwardText, "--pm", "npm"]);
  const { id } = readJson(root, ".mcp-gen/project.json").answers;
  const answers = { id, description: awkwardText, packageManager: "npm" };
  const project = await draftProject({ directory: root, answers, tools: parseToolList(tools) });

  for (const { path, text } of projectPlan(project).changes) {
    if (path !== ".env") expect(read(root, path), path).toBe(text);
  }
});

test.each(["shop", "hello"])("the %s set stands alone", async (tools) => {
  await expect(script(await generate(["--tools", tools]), "typecheck")).resolves.not.toContain(
    "error",
  );
});
