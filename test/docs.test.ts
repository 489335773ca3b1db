// The manual against the product.
import { appendFileSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { settings as httpSettings } from "../templates/typescript/project/src/runtime/http/settings.js";
import { settings } from "../templates/typescript/project/src/runtime/engine/settings.js";
import { schema as loginSettings } from "../templates/typescript/project/src/runtime/login/settings.js";
import { generateGo, inProject, lacksGo } from "./go/support.js";
import { editJson, read as readIn, write } from "./generator/support.js";
import { connect } from "./runtime/process.js";
import { createMcpServer, mcpGen, repository, scratch } from "./support/cli.js";
import { generate, script } from "./support/project.js";

const names = ["README.md", ...readdirSync(join(repository, "docs")).map((name) => `docs/${name}`)];
const pages = Object.fromEntries(
  names
    .filter((name) => name.endsWith(".md"))
    .map((name) => [name, readFileSync(join(repository, name), "utf8")]),
);
const manual = Object.values(pages).join("\n");
const all = (text, pattern) => [...new Set(text.match(pattern))];
const flagsIn = (text) => all(text, /(?<![\w-])--[a-z][a-z-]*/g);

const blocksIn = (text, tag) =>
  [...text.matchAll(new RegExp(`^\`\`\`${tag}\\n([^]*?)^\`\`\``, "gm"))].map(([, code]) => code);
const isOfView = (path) => path.startsWith("src/views/");

/** The TypeScript samples, as pairs of path and code. */
function samplesIn(text) {
  const samples = new Map();
  for (const code of blocksIn(text, "tsx?")) {
    const path = /^\/\/ (\S+\.tsx?)\n/.exec(code)?.[1];
    expect(path, `This sample does not start with its path:\n${code}`).toBeDefined();
    expect(samples.get(path) ?? code).toBe(code);
    samples.set(path, code);
  }
  return [...samples];
}

function writeSamples(root, samples) {
  expect(samples).not.toEqual([]);
  for (const [path, code] of samples) {
    write(root, path, code);
    const [, folder, name] = /^(src\/(?:tools|resources|prompts))\/(.+)\.ts$/.exec(path) ?? [];
    if (folder) appendFileSync(join(root, folder, "index.ts"), `export * from "./${name}.js";\n`);
  }
}

const billing = `export class Billing {
  constructor(readonly url: string) {}
  async find(customer: string, _signal: AbortSignal): Promise<string | undefined> { return customer; }
  async send(account: string, _key: string): Promise<string> { return account; }
  async findKey(_key: string | null): Promise<{ owner: string; scopes: string[] } | undefined> { return undefined; }
  async ping(): Promise<void> {}
}`;

test("the code samples compile and pass their test, and the file resource stays in its folder", async () => {
  const root = await generate(
    "--tools none --store postgres --auth login --with subscriptions".split(" "),
  );
  write(root, "src/billing.ts", billing);
  writeSamples(
    root,
    samplesIn(manual).filter(([path]) => !isOfView(path)),
  );
  await script(root, "build");
  expect(await script(root, "test")).toMatch(/Tests +4 passed/);

  const outside = scratch();
  const folder = join(outside, "shared");
  write(outside, "secret.txt", "secret");
  write(outside, "shared-too/secret.txt", "secret");
  write(folder, "a/note.txt", "hello");
  symlinkSync(join(outside, "secret.txt"), join(folder, "link.txt"));
  const env = {
    SHARED_FOLDER: folder,
    BILLING_URL: "http://127.0.0.1",
    MAIL_WEBHOOK_TOKEN: "a".repeat(16),
    MCP_STORE_URL: "memory:",
  };
  const { client } = await connect(join(root, "build/index.js"), "stdio", "modern", env);
  const read = (path) => client.readResource({ uri: `files://shared/${path}` });
  expect((await read("a/note.txt")).contents[0].text).toBe("hello");
  for (const path of [
    "..%2Fsecret.txt",
    "..%2Fshared-too/secret.txt",
    "link.txt",
    `${outside}/secret.txt`,
  ]) {
    await expect(read(path)).rejects.toThrow(/not found/i);
  }
});

test("the samples of views, and of a project's AGENTS.md, compile", async () => {
  const root = await generate(["--with", "views", "--transport", "stdio", "--store", "memory"]);
  writeSamples(root, samplesIn(readIn(root, "AGENTS.md")));
  // In a folder of their own, since TypeScript passes over a main.tsx beside a main.ts.
  const views = samplesIn(manual).filter(([path]) => isOfView(path));
  writeSamples(
    root,
    views.map(([path, code], index) => [path.replace("/orders/", `/sample-${index}/`), code]),
  );
  editJson(root, "tsconfig.json", ({ compilerOptions }) =>
    Object.assign(compilerOptions, { jsx: "react-jsx", jsxImportSource: "preact" }),
  );
  await script(root, "typecheck");
});

test.skipIf(lacksGo())("the Go samples compile", { timeout: 600_000 }, async () => {
  const root = await generateGo("--tools none --store memory --module example.com/a".split(" "));
  const head = 'package tools\nimport ("context"; "example.com/a/internal/runtime/kit")\n';
  write(root, "internal/tools/samples.go", head + blocksIn(manual, "go").join("\n"));
  await inProject(root, ["go", "build", "./internal/tools"]);
});

test.each(Object.keys(pages))("no sample in %s escapes the tests", (name) => {
  const tags = (pages[name].match(/^\s*(```|~~~).*/gm) ?? [])
    .filter((_, index) => index % 2 === 0)
    .map((fence) => fence.replace(/^\n*```/, ""));
  const known = ["ts", "tsx", "go", "sh", "console", "text"];
  // test/mount runs the recipes of this page, and finds each by the path in its first line.
  if (name === "docs/deploying.md") known.push("js");
  expect(tags.filter((tag) => !known.includes(tag))).toEqual([]);
  for (const code of blocksIn(pages[name], "js")) expect(code).toMatch(/^\/\/ \S+\.m?js/);
});

test("the README links to every page, and the manual stays under 150 KB", () => {
  const unlinked = (name) => name !== "README.md" && !pages["README.md"].includes(`(${name})`);
  expect(Object.keys(pages).filter(unlinked)).toEqual([]);
  expect(Buffer.byteLength(manual)).toBeLessThan(150_000);
});

test("the documented flags are the real ones", async () => {
  const commands = all((await mcpGen(["--help"])).stdout, /(?<=^ {2})(?!help)[a-z][a-z-]+/gm);
  const help = { "create-mcp-server": (await createMcpServer(["--help"])).stdout };
  for (const name of commands) help[`mcp-gen ${name}`] = (await mcpGen([name, "--help"])).stdout;
  const real = flagsIn(Object.values(help).join());

  expect(real.filter((flag) => !flagsIn(manual).includes(flag))).toEqual([]);
  const tabled = flagsIn(all(manual, /^\| `-[^|]*/gm).join());
  expect(tabled.filter((flag) => !real.includes(flag))).toEqual([]);
  for (const [command, text] of Object.entries(help)) {
    expect(manual).toContain(command);
    const uses = all(
      manual,
      new RegExp(`(?<=(?:^|[\`/]|\\$ ))${command}(?:\\.js)? [^\`\\n]*`, "gm"),
    );
    const used = flagsIn(uses.map((line) => line.split(/ (?:--|#|&&) /)[0]).join());
    expect(
      used.filter((flag) => !flagsIn(text).includes(flag)),
      command,
    ).toEqual([]);
  }
});

test("the documented settings and their defaults are the real ones", () => {
  const real = { ...settings.shape, ...httpSettings.shape, ...loginSettings.shape };
  const rows = pages["docs/settings.md"].split("\n").map((row) => row.split(/ *\| */));
  for (const [name, schema] of Object.entries(real)) {
    const cells = rows.find((row) => row[1] === `\`${name}\`` || row[3] === `\`${name}\``);
    if (!cells && pages["docs/sign-in.md"].includes(`\`${name}\``)) continue;
    expect(cells, name).toBeDefined();
    const fallback = schema.safeParse(undefined).data;
    if (fallback !== undefined && typeof fallback !== "object") {
      expect(cells[2].replaceAll("`", ""), name).toBe(`${fallback}`);
    }
  }
  expect(all(manual, /\bMCP_(?!GEN_)[A-Z_]+\b(?!\*)/g).filter((name) => !real[name])).toEqual([]);
});

test.each(Object.keys(pages))("every link in %s leads somewhere", (name) => {
  for (const [, path, anchor] of pages[name].matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)) {
    const target = path ? join(dirname(name), path) : name;
    expect(existsSync(join(repository, target)), target).toBe(true);
    if (!anchor) continue;
    const anchors = all(pages[target], /(?<=^#+ ).+/gm).map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
    expect(anchors).toContain(anchor);
  }
});

test("the errors in Troubleshooting are ones that the server gives", () => {
  const runtime = join(repository, "templates/typescript/project/src/runtime");
  const source = readdirSync(runtime, { recursive: true })
    .filter((path) => path.endsWith(".ts"))
    .map((path) => readFileSync(join(runtime, path), "utf8"))
    .join();
  const firstCells = all(pages["docs/troubleshooting.md"], /^\| `[^|]+/gm).join();
  const errors = [...firstCells.matchAll(/`([^`]+)`/g)].map(([, text]) => text);
  expect(errors.length).toBeGreaterThan(10);
  expect(errors.filter((text) => !source.includes(text))).toEqual([]);
});
