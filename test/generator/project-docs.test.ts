// A generated project's README, DEVELOPING.md and AGENTS.md against the project that they are in.
import { expect, test } from "vitest";
import { newProject } from "../../src/project/project.js";
import { managed as goManaged } from "../../src/targets/go/managed.js";
import { authorsFiles, managedFiles } from "../../src/targets/typescript/managed.js";
import { mcpGen } from "../support/cli.js";
import { generate } from "../support/project.js";
import { read, write } from "./support.js";

const defaults = {
  packageName: "a",
  serverName: "a",
  description: "A server.",
  transport: "both",
  store: "sqlite",
  auth: "token",
  packageManager: "npm",
};

const projects = [
  {},
  { transport: "stdio", store: "memory", packageManager: "pnpm" },
  { transport: "stdio", store: "redis", registryName: "io.github.a/b" },
  { transport: "stdio", store: "postgres", ownDatabase: true, openapi: true },
  { transport: "http", store: "postgres", auth: "login", features: ["views", "subscriptions"] },
  { transport: "http", store: "redis", auth: "oauth", ownDatabase: true },
  { store: "memory", auth: "none", features: ["tool-search"], openapi: true },
  { auth: "custom" },
  { platform: "workers", transport: "http" },
  { platform: "workers", transport: "http", auth: "login", features: ["views"] },
];

const PATH = /^(?:[\w.-]+\/[\w./-]*|\.[a-z][\w.]+|[\w-]+\.(?:md|jsonc?|yaml|conf)|Dockerfile)$/;
// Commands write these, and the last is Claude Desktop's, beside the other clients' files.
const writtenLater =
  /^(build\/|\.mcp-gen\/|test\/$|src\/apis\/$|\.env$|\.dev\.vars$|\.mcpb$|\.(cursor|gemini|vscode)\/|claude_desktop)/;

test.each(projects)("the documents describe the project %j", (given) => {
  const answers = { ...defaults, ...given };
  const files = new Map([...managedFiles(answers), ...authorsFiles(answers)]);
  const has = (path) => [...files.keys()].some((name) => name.startsWith(path));
  const text = ["README.md", "DEVELOPING.md", "AGENTS.md"]
    .map((name) => files.get(name))
    .join("\n");

  const paths = [...text.matchAll(/`([^`\n]+)`/g)]
    .flatMap(([, code]) => code.split(" "))
    .filter((word) => PATH.test(word) && !word.startsWith("./"));
  expect(paths).toContain("src/server.ts");
  expect(paths.filter((path) => !has(path) && !writtenLater.test(path))).toEqual([]);

  const scripts = Object.keys(JSON.parse(files.get("package.json")).scripts);
  const runs = [...text.matchAll(/\b(npm|pnpm|yarn|bun) run ([\w:]+)/g)];
  expect(new Set(runs.map(([, manager]) => manager))).toEqual(new Set([answers.packageManager]));
  expect(runs.map(([, , name]) => name).filter((name) => !scripts.includes(name))).toEqual([]);

  const source = [...files].flatMap(([path, code]) => (path.endsWith(".ts") ? code : [])).join();
  expect((text.match(/\bMCP_[A-Z_]+/g) ?? []).filter((name) => !source.includes(name))).toEqual([]);

  const auth = answers.transport === "stdio" ? undefined : answers.auth;
  const namedOnlyIf = {
    Dockerfile: has("Dockerfile"),
    "docker compose": has("compose.yaml"),
    "nginx.conf": has("nginx.conf"),
    "server.json": has("server.json"),
    "handler.js": has("src/handler.ts"),
    wrangler: has("wrangler.jsonc"),
    "src/apis": has("src/runtime/upstream/"),
    "ctx.db()": has("src/runtime/store/postgres"),
    "ctx.resourceUpdated": has("src/runtime/subscriptions/"),
    search_tools: has("src/runtime/tool-search/"),
    "add-view": has("src/runtime/views/"),
    "ctx.providerToken": auth === "login",
    MCP_AUTH_TOKENS: auth === "token",
    MCP_OAUTH_ISSUER: auth === "oauth",
    "`authenticate`": auth === "custom",
    "no auth": auth === "none",
  };
  for (const [words, applies] of Object.entries(namedOnlyIf)) {
    expect(text.includes(words), words).toBe(applies);
  }
});

test.each([...projects.slice(0, 4), { transport: "http", store: "redis" }])(
  "a Go README names the files that ship the project %j",
  (given) => {
    const files = goManaged.render(
      newProject("/a", "0.2.0", { ...defaults, ...given, language: "go" }),
    );
    const text = files.get("README.md");
    for (const path of ["Dockerfile", "nginx.conf", ".github/workflows/ci.yml"]) {
      expect(text.includes(path), path).toBe(files.has(path));
    }
    expect(text.includes("docker compose")).toBe(files.has("compose.yaml"));
    expect(text.includes("in a SQLite file")).toBe(
      files.has("internal/runtime/store/sqlite/sqlite.sql"),
    );
    expect(text.includes("a restart forgets")).toBe(given.store === "memory");
  },
);

test("an import adds src/apis to AGENTS.md, unless that was edited", async () => {
  const operation = { operationId: "getA", responses: { 200: { description: "A" } } };
  const document = JSON.stringify({
    openapi: "3.0.0",
    info: { title: "Pets", version: "1" },
    servers: [{ url: "http://127.0.0.1" }],
    paths: { "/a": { get: operation } },
  });
  async function afterImport(own) {
    const cwd = await generate(["--tools", "none"]);
    write(cwd, "api.json", document);
    if (own) write(cwd, "AGENTS.md", own);
    expect((await mcpGen(["import-openapi", "api.json"], { cwd })).exitCode).toBe(0);
    return read(cwd, "AGENTS.md");
  }
  expect(await afterImport()).toContain("src/apis/");
  expect(await afterImport("Mine.\n")).toBe("Mine.\n");
});
