import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createMcpServer, mcpGen, scratch, scratchEnv } from "../support/cli.js";
import { build, generate } from "../support/project.js";

const registryName = "io.github.example/notes";
const json = (root, path) => JSON.parse(readFileSync(join(root, path), "utf8"));

test("--registry-name gives server.json and package.json one name", async () => {
  const description = `R&D's "notes" ${"🙂".repeat(86)}`;
  const flags = ["--name", "@acme/notes", "--description", description];
  const root = await generate([...flags, "--registry-name", registryName]);
  expect(json(root, "package.json").mcpName).toBe(registryName);
  expect(json(root, "server.json")).toEqual({
    $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
    name: registryName,
    description,
    version: "0.1.0",
    packages: [
      {
        registryType: "npm",
        identifier: "@acme/notes",
        version: "0.1.0",
        transport: { type: "stdio" },
      },
    ],
  });
});

test("a description that the registry would refuse stops creation", async () => {
  const cwd = scratch();
  const flags = ["--no-install", "--registry-name", registryName, "--description", "x".repeat(101)];
  const { exitCode, stderr } = await createMcpServer(["notes", ...flags], { cwd });
  expect([exitCode, readdirSync(cwd)]).toEqual([2, []]);
  expect(stderr).toContain("at most 100 characters");
});

test("upgrade adds server.json for the package as it now is, and follows its version", async () => {
  const cwd = await generate(["--tools", "none", "--transport", "http", "--store", "postgres"]);
  expect(existsSync(join(cwd, "server.json"))).toBe(false);
  async function release(version, ...flags) {
    const manifest = { ...json(cwd, "package.json"), name: "renamed", version };
    writeFileSync(join(cwd, "package.json"), JSON.stringify(manifest, null, 2));
    expect((await mcpGen(["upgrade", ...flags], { cwd })).exitCode).toBe(0);
    return json(cwd, "server.json");
  }
  const [npm] = (await release("1.4.0", "--registry-name", registryName)).packages;
  expect(npm).toMatchObject({
    identifier: "renamed",
    version: "1.4.0",
    transport: { type: "streamable-http" },
  });
  expect(npm.environmentVariables.map(({ name }) => name)).toEqual([
    "MCP_STORE_URL",
    "MCP_AUTH_TOKENS",
  ]);
  expect(json(cwd, "package.json").mcpName).toBe(registryName);
  expect(await release("1.5.0")).toMatchObject({
    version: "1.5.0",
    packages: [{ version: "1.5.0" }],
  });
});

test(
  "the packed tarball has no secret, runs through npx and keeps its data in the user's folder",
  { timeout: 240_000 },
  async () => {
    const root = await generate(["--name", "@acme/notes"]);
    await build(root);
    const [home, cwd] = [scratch(), scratch()];
    const env = { ...scratchEnv(home), LOCALAPPDATA: home };
    const packing = ["pack", "--json", "--ignore-scripts", "--pack-destination", cwd];
    const [{ filename, files }] = Object.values(
      JSON.parse((await execa("npm", packing, { cwd: root, env })).stdout),
    );
    const outside = files.map(({ path }) => path).filter((path) => !path.startsWith("build/"));
    expect(Object.keys(json(root, "package.json").dependencies)).toEqual(["libsql"]);
    expect(files.reduce((sum, { size }) => sum + size, 0)).toBeLessThan(2_500_000);
    expect(outside.sort()).toEqual(["README.md", "package.json"]);

    async function call(name, args) {
      const client = new Client({ name: "test", version: "1.0.0" });
      const npx = ["--yes", "--prefer-offline", `./${filename}`];
      const transport = new StdioClientTransport({
        command: "npx",
        args: npx,
        cwd,
        env,
        stderr: "ignore",
      });
      await client.connect(transport, { timeout: 200_000 });
      const { structuredContent } = await client.callTool({ name, arguments: args });
      await client.close();
      return structuredContent;
    }
    const { basket_id } = await call("create_basket", {});
    const item = { sku: "a", quantity: 1 };
    expect(await call("add_item", { basket_id, ...item, idempotency_key: "key-0001" })).toEqual({
      item_count: 1,
      items: [item],
    });
    expect(readdirSync(cwd)).toEqual([filename]);
    const stored = readdirSync(home, { recursive: true }).filter((path) =>
      path.endsWith(".sqlite"),
    );
    expect(stored).toEqual([expect.stringMatching(/mcp-servers.notes-\w+\.sqlite$/)]);
  },
);
