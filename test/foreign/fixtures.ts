import {
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { repository, scratch } from "../support/cli.js";

export const v1 = "@modelcontextprotocol/sdk";
export const v2 = "@modelcontextprotocol/server";

/** A project of these files. `packages` maps each dependency to its folder in our node_modules. */
export function project(files, packages = { [v2]: v2, zod: "zod" }) {
  const root = scratch();
  const dependencies = Object.fromEntries(Object.keys(packages).map((name) => [name, "*"]));
  const compilerOptions = {
    target: "es2022",
    module: "nodenext",
    types: ["node"],
    rootDir: "src",
    outDir: "build",
    strict: true,
    declaration: true,
    noUnusedLocals: true,
    noUnusedParameters: true,
    verbatimModuleSyntax: true,
    rewriteRelativeImportExtensions: true,
    skipLibCheck: true,
    // So that SDK v1 sees the project's zod, its peer, and not ours.
    preserveSymlinks: v1 in packages,
  };
  const all = {
    "package.json": JSON.stringify({ name: "theirs", type: "module", dependencies }),
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["src"] }),
    ...files,
  };
  for (const [path, text] of Object.entries(all)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  for (const [name, folder] of Object.entries({ ...packages, "@types/node": "@types/node" })) {
    const link = join(root, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(repository, "node_modules", folder), link, "junction");
  }
  return root;
}

/** Every file below src/, with its text. */
export const sources = (root) =>
  Object.fromEntries(
    readdirSync(join(root, "src"), { recursive: true })
      .map((path) => `src/${path.replaceAll("\\", "/")}`)
      .filter((path) => statSync(join(root, path)).isFile())
      .map((path) => [path, readFileSync(join(root, path), "utf8")]),
  );

/** SDK v2: a named server inside a factory. */
export const factory = {
  "src/index.ts": `import { McpServer } from "${v2}";
import { serveStdio } from "${v2}/stdio";

function build() {
  const server = new McpServer({ name: "theirs", version: "1.0.0" });
  server.registerTool("ping", {}, () => ({ content: [] }));
  return server;
}

serveStdio(build);
`,
};

/** SDK v1: one file returns the server, and another connects it. */
export const returned = {
  "src/server.ts": `import { McpServer } from '${v1}/server/mcp.js'

export default function create(): McpServer {
    return new McpServer({ name: 'theirs', version: '1.0.0' })
}
`,
  "src/index.ts": `import { StdioServerTransport } from '${v1}/server/stdio.js'
import create from './server.ts'

const server = create()
server.registerTool('ping', {}, () => ({ content: [] }))
await server.connect(new StdioServerTransport())
`,
};

/** SDK v1: the low-level server, in a class. */
export const lowLevel = {
  "src/index.ts": `import { Server } from "${v1}/server/index.js";
import { StdioServerTransport } from "${v1}/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "${v1}/types.js";

class App {
  server = new Server({ name: "theirs", version: "1.0.0" }, { capabilities: { tools: {} } });

  async start() {
    this.server.setRequestHandler(ListToolsRequestSchema, async () => ({
      tools: [{ name: "ping", inputSchema: { type: "object" } }],
    }));
    this.server.setRequestHandler(CallToolRequestSchema, async (request) => {
      if (request.params.name !== "ping") throw new Error("Unknown tool");
      return { content: [] };
    });
    await this.server.connect(new StdioServerTransport());
  }
}

await new App().start();
`,
};

/** SDK v2: the low-level server, in a factory. */
export const lowLevelV2 = {
  "src/index.ts": `import { Server } from "${v2}";
import { serveStdio } from "${v2}/stdio";

serveStdio(() => {
  const server = new Server({ name: "theirs", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: [{ name: "ping", inputSchema: { type: "object" } }],
  }));
  server.setRequestHandler("tools/call", (request) => {
    if (request.params.name !== "ping") throw new Error("Unknown tool");
    return { content: [] };
  });
  return server;
});
`,
};

export const fastMcp = {
  "src/index.ts": `import { FastMCP } from "fastmcp";

const server = new FastMCP({ name: "theirs", version: "1.0.0" });
server.addTool({ name: "ping", execute: async () => "pong" });
await server.start({ transportType: "stdio" });
`,
};
