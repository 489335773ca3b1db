import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { age, edit, editJson, pathWith, read, readJson, write } from "../generator/support.js";
import { mcpGen, scratch } from "../support/cli.js";
import { generate, script } from "../support/project.js";

const registry = ["--registry-name", "io.github.example/notes"];
const variables = (root) => readJson(root, "server.json").packages[0].environmentVariables;

test("a README offers npx only once it is packed, since the name may be a stranger's", async () => {
  const root = await generate(["--tools", "hello"]);
  expect(read(root, "README.md")).not.toContain("npx");
  await script(root, "prepack");
  await execa("oxfmt", ["--check", "README.md"], { cwd: root, preferLocal: true });
  const packed = read(root, "README.md");
  expect(packed).not.toMatch(/Packing|Until then/);
  const entry = { "my-server": { command: "npx", args: ["-y", "my-server"] } };
  const blocks = (language) =>
    packed
      .split(`\`\`\`${language}\n`)
      .slice(1)
      .map((rest) => rest.split("\n```")[0]);
  expect(blocks("json").map((text) => JSON.parse(text))).toEqual([
    { mcpServers: entry },
    { servers: entry },
  ]);
  expect(blocks("sh")).toEqual([
    "npx -y my-server",
    "claude mcp add my-server -- npx -y my-server",
    "codex mcp add my-server -- npx -y my-server",
    "npx -y my-server http",
  ]);
});

test("packing writes the settings and tools into README.md and server.json", async () => {
  const root = await generate(["--tools", "hello", "--transport", "stdio", ...registry]);
  const config = read(root, "src/config.ts");
  const settings = 'NOTES_DIR: z.string().describe("The <notes>."), API_TOKEN: z.string(),';
  write(
    root,
    "src/config.ts",
    config.replace(/\/\/ BILLING_URL: z.*/, settings).replace("= [];", '= ["NOTES_DIR"];'),
  );
  edit(root, "README.md", (text) => `${text}\nMine.\n`);
  editJson(root, "package.json", (json) => (json.version = "1.0.0"));
  await script(root, "prepack");
  await execa("oxfmt", ["--check", "README.md", "server.json"], { cwd: root, preferLocal: true });
  for (const part of [
    "claude mcp add my-server --env API_TOKEN=VALUE -- npx -y my-server NOTES_DIR",
    "- `NOTES_DIR` (`--notes-dir`; required): The \\<notes\\>.",
    "- `hello`: ",
    "Mine.",
  ]) {
    expect(read(root, "README.md")).toContain(part);
  }
  const listed = [
    { name: "NOTES_DIR", description: "The <notes>.", isRequired: true, isSecret: false },
    { name: "API_TOKEN", isRequired: true, isSecret: true },
  ];
  expect(variables(root)).toEqual(listed);

  editJson(root, "package.json", (json) => (json.version = "1.1.0"));
  expect((await mcpGen(["upgrade", "--store", "redis"], { cwd: root })).exitCode).toBe(0);
  expect(readJson(root, "server.json").version).toBe("1.1.0");
  expect(variables(root)).toMatchObject([...listed, { name: "MCP_STORE_URL" }]);
  write(root, "src/config.ts", config);
  await script(root, "build");
  expect(variables(root)).toMatchObject([{ name: "MCP_STORE_URL" }]);
});

test("server.json lists an imported API's credential, as required and secret", async () => {
  const folder = scratch();
  const document = {
    openapi: "3.1.0",
    info: { title: "Pets", version: "1" },
    servers: [{ url: "https://pets.example" }],
    security: [{ bearer: [] }],
    components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
    paths: {
      "/pets": { get: { operationId: "listPets", responses: { 200: { description: "Pets" } } } },
    },
  };
  write(folder, "pets.json", JSON.stringify(document));
  const root = await generate(
    ["--openapi", join(folder, "pets.json"), "--all", ...registry],
    "pets",
  );
  const listed = [{ name: "PETS__PETS_TOKEN", isRequired: true, isSecret: true }];
  expect(variables(root)).toMatchObject(listed);
  await script(root, "prepack");
  const optional = { name: "PETS__PETS_BASE_URL", isRequired: false, isSecret: false };
  expect(variables(root)).toMatchObject([...listed, optional]);
  expect(read(root, "README.md")).toContain("--env PETS__PETS_TOKEN=VALUE");
});

test("upgrade moves the built-in libraries out of dependencies, and keeps the author's", async () => {
  const cwd = await generate(["--tools", "hello", "--store", "memory"]);
  age(cwd, "package.json", (text) => {
    const {
      devDependencies: { zod, ...devDependencies },
      ...json
    } = JSON.parse(text);
    return JSON.stringify({ ...json, dependencies: { zod }, devDependencies });
  });
  editJson(cwd, "package.json", (json) => (json.dependencies.mine = "1"));
  expect((await mcpGen(["upgrade"], { cwd })).exitCode).toBe(0);
  const { dependencies, devDependencies } = readJson(cwd, "package.json");
  expect([dependencies, "zod" in devDependencies]).toEqual([{ mine: "1" }, true]);
});

test.skipIf(process.platform === "win32")(
  "inspect uses the port and the token of .env",
  async () => {
    const cwd = await generate(["--tools", "none", "--transport", "http"]);
    write(cwd, ".env", "\ufeffPORT=4321\r\nMCP_AUTH_TOKENS=ann:first-token,bo:second\r\n");
    const [, ...args] = readJson(cwd, "package.json").scripts.inspect.split(" ");
    const env = { PATH: pathWith("npx", 'echo "$@"') };
    const { stdout } = await execa(process.execPath, args, { cwd, env, extendEnv: false });
    expect(stdout).toMatch(
      /inspector@.* --server-url http:\/\/127.0.0.1:4321\/mcp --header Authorization: Bearer first-token$/,
    );
  },
);
