import { readFileSync, symlinkSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, posix } from "node:path";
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
import { checkAnswers, targetOf } from "../../src/targets/registry.js";
import { repository, scratch } from "../support/cli.js";
import { generate, script } from "../support/project.js";
import { awkwardText, read, readJson, write } from "./support.js";

const toolLists = ["none", ["shop", "hello", ...kinds.map((kind) => `my_${kind}:${kind}`)].join()];
const choices = {
  transport: transportChoices,
  store: storeChoices,
  auth: authChoices,
  packageManager: packageManagers,
  features: [undefined, targetOf({}).features()],
  tools: toolLists,
};

function isOffered(answers) {
  try {
    checkAnswers(answers);
    return true;
  } catch {
    return false;
  }
}

/** Enough combinations for every two answers to meet in one of them. */
function everyPair() {
  const all = Object.entries(choices)
    .reduce(
      (rows, [name, values]) =>
        rows.flatMap((row) => values.map((value) => ({ ...row, [name]: value }))),
      [{}],
    )
    .filter(isOffered);
  const pairsOf = (row) =>
    Object.entries(row).flatMap((a, index, cells) =>
      cells.slice(index + 1).map((b) => `${a} ${b}`),
    );
  const open = new Set(all.flatMap(pairsOf));
  const gain = (row) => pairsOf(row).filter((pair) => open.has(pair)).length;
  const chosen = [];
  while (open.size > 0) {
    chosen.push(all.reduce((best, row) => (gain(row) > gain(best) ? row : best)));
    for (const pair of pairsOf(chosen.at(-1))) open.delete(pair);
  }
  return chosen;
}

const folder = scratch();
const projects = [];
const roots = [];

beforeAll(async () => {
  for (const [index, { tools, ...answers }] of everyPair().entries()) {
    const name = [index, answers.transport, answers.store, answers.auth].join("-");
    const directory = join(folder, name, "notes");
    const plan = projectPlan(
      await draftProject({ directory, answers, tools: parseToolList(tools) }),
    );
    projects.push({ answers, files: new Map(plan.changes.map(({ path, text }) => [path, text])) });
    roots.push(directory);
    applyPlan(plan);
  }
  symlinkSync(join(repository, "node_modules"), join(folder, "node_modules"), "junction");
});

const tool = (name, args) =>
  execa(name, args, { cwd: folder, preferLocal: true, all: true, reject: false });

test("every pair of answers type-checks", async () => {
  // One program for all that have the same tsconfig.json, so that libraries' declarations are read once.
  const configOf = (root) => readFileSync(join(root, "tsconfig.json"), "utf8");
  for (const config of new Set(roots.map(configOf))) {
    const alike = roots.filter((root) => configOf(root) === config);
    const include = alike.flatMap((root) => [join(root, "src"), join(root, "test")]);
    write(
      folder,
      "tsconfig.json",
      JSON.stringify({ extends: join(alike[0], "tsconfig.json"), include }),
    );
    expect(await tool("tsc", [])).toMatchObject({ all: "", exitCode: 0 });
  }
  expect(roots.length).toBeGreaterThanOrEqual(storeChoices.length * authChoices.length - 1);
}, 600_000);

test("every pair passes its linter, and its formatter changes nothing", async () => {
  const lint = await tool("oxlint", ["--deny-warnings", ...roots]);
  expect(lint.exitCode, lint.all).toBe(0);
  const format = await tool("oxfmt", ["--check", ...roots]);
  expect(format.exitCode, format.all).toBe(0);
}, 300_000);

test("a project declares what it imports, at exact versions, and nothing it has no use for", () => {
  for (const { answers, files } of projects) {
    const { dependencies = {}, devDependencies } = JSON.parse(files.get("package.json"));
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
    const unimported = /^(hono|@types\/.*|oxfmt|oxlint|typescript)$/;
    expect(
      Object.keys(declared).filter((name) => !unimported.test(name) && !imported.includes(name)),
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

test("a project holds no runtime file or script that nothing names", () => {
  for (const { answers, files } of projects) {
    const texts = [...files].filter(([path]) => !path.startsWith(".mcp-gen/"));
    const named = new Set(
      texts.flatMap(([path, text = ""]) =>
        [...text.matchAll(/[\w./-]+\.js\b/g)].flatMap(([name]) => [
          posix.join(name),
          posix.join(posix.dirname(path), name),
        ]),
      ),
    );
    // These are there for the author to import.
    const offered = /^src\/runtime\/(index|testing|views\/page\/index)\.ts$|\.d\.ts$/;
    const unused = [...files.keys()]
      .filter((path) => /^(src\/runtime|scripts)\/.*\.[jt]s$/.test(path) && !offered.test(path))
      .filter((path) => !named.has(path.replace(/\.ts$/, ".js")));
    expect(unused, JSON.stringify(answers)).toEqual([]);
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
