// Builds each contender with the same N tools. A builder gives `{ root, command, args, env }`.
import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { repository } from "../support.js";
import { TOKEN } from "./clients.js";
import { installed } from "./rivals.js";

const NO_TELEMETRY = {
  DO_NOT_TRACK: "1",
  XMCP_TELEMETRY_DISABLED: "true",
  MCP_USE_ANONYMIZED_TELEMETRY: "false",
  FASTMCP_TELEMETRY_MODE: "off",
  FASTMCP_CHECK_FOR_UPDATES: "off",
};

const INPUT = `{
  query: z.string().min(1).describe("What to look for"),
  limit: z.number().int().min(1).max(100).default(20).describe("Rows per page"),
  status: z.enum(["open", "closed"]).optional().describe("Only this status"),
  tags: z.array(z.string()).optional().describe("Only with these tags"),
}`;
const OUTPUT = "{ query: z.string(), limit: z.number() }";
const DESCRIPTION = '"Search the records."';
const RESULT = `({ structuredContent: { query, limit }, content: [{ type: "text", text: JSON.stringify({ query, limit }) }] })`;

const names = (count) => Array.from({ length: count }, (_, index) => `tool_${index}`);

function write(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

function linkPackages(from, root) {
  symlinkSync(join(from, "node_modules"), join(root, "node_modules"), "junction");
}

/** As generated: token auth, rate limiting and logging are on. Without `count`, the default project. */
export async function ours(
  root,
  { count, store = "memory", storeUrl = "memory:", checkout = repository },
) {
  const flags = count ? ["--tools", "none", "--store", store] : [];
  const create = [join(checkout, "bin/create-mcp-server.js"), root, "--name", "bench"];
  await execa(process.execPath, [...create, "--no-install", "--no-git", ...flags]);
  linkPackages(checkout, root);
  if (count) {
    const tool = (name, effect) =>
      `export const ${name} = defineTool({ name: "${name}", description: ${DESCRIPTION}, effect: "${effect}",
        input: z.object(${INPUT}), output: z.object(${OUTPUT}), run: async ({ query, limit }) => ({ query, limit }) });`;
    const tools = names(count).map((name, index) => tool(name, index === 1 ? "write" : "read"));
    const imports = 'import { z } from "zod";\nimport { defineTool } from "../runtime/index.js";';
    write(root, { "src/tools/all.ts": [imports, ...tools].join("\n") });
    appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./all.js";\n');
  }
  await execa("rolldown", ["-c"], { cwd: root, preferLocal: true });
  const env = {
    MCP_AUTH_TOKENS: `me:${TOKEN}`,
    MCP_RATE_LIMIT: "100000000",
    ...(count && { MCP_STORE_URL: storeUrl }),
  };
  return { root, args: ["build/index.js", count ? "http" : "stdio"], env };
}

const PER_REQUEST = `import { createServer } from "node:http";
  import { toNodeHandler } from "@modelcontextprotocol/node";
  createServer(toNodeHandler(createMcpHandler(factory))).listen(process.env.PORT, "127.0.0.1");`;

const PER_SESSION = `import { createServer } from "node:http";
  import { json } from "node:stream/consumers";
  import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
  const sessions = new Map();
  createServer(async (request, response) => {
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new NodeStreamableHTTPServerTransport({
        enableJsonResponse: true,
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (id) => sessions.set(id, transport),
      });
      await factory().connect(transport);
    }
    await transport.handleRequest(request, response, await json(request));
  }).listen(process.env.PORT, "127.0.0.1");`;

/** The SDK as its documentation shows it: schemas built in the factory, and its Node adapter. */
export async function textbook(root, { count, stdio, hoisted, overHttp = PER_REQUEST }) {
  const config = `{ description: ${DESCRIPTION}, inputSchema: z.object(${INPUT}), outputSchema: z.object(${OUTPUT}) }`;
  const register = (name) =>
    `server.registerTool("${name}", ${hoisted ? name : config}, async ({ query, limit }) => ${RESULT});`;
  const constants = hoisted ? names(count).map((name) => `const ${name} = ${config};`) : [];
  const serve = stdio
    ? 'import { serveStdio } from "@modelcontextprotocol/server/stdio";\nserveStdio(factory);'
    : overHttp;
  write(root, {
    "index.mjs": `import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
      import { z } from "zod";
      ${constants.join("\n")}
      function factory() {
        const server = new McpServer({ name: "bench", version: "1.0.0" });
        ${names(count).map(register).join("\n")}
        return server;
      }
      ${serve}`,
  });
  linkPackages(await installed("textbook"), root);
  return { root, args: ["index.mjs"] };
}

/** The textbook server after the first thing that its author would try: schemas built once. */
export const hoisted = (root, options) => textbook(root, { ...options, hoisted: true });

/** The SDK at its best for legacy clients: one server for each session, and plain JSON replies. */
export const sessions = (root, options) => textbook(root, { ...options, overHttp: PER_SESSION });

export async function xmcp(root, { count, port }) {
  const tool = (name) => [
    `src/tools/${name}.ts`,
    `import { z } from "zod";
    export const schema = ${INPUT};
    export const outputSchema = ${OUTPUT};
    export const metadata = { name: "${name}", description: ${DESCRIPTION} };
    export default async ({ query, limit }) => ${RESULT};`,
  ];
  const config = {
    http: { port, host: "127.0.0.1" },
    paths: { tools: "src/tools", prompts: false, resources: false },
    typescript: { skipTypeCheck: true },
  };
  write(root, {
    ...Object.fromEntries(names(count).map(tool)),
    "package.json": '{ "name": "bench", "version": "1.0.0" }',
    "tsconfig.json": "{}",
    "xmcp.config.ts": `export default ${JSON.stringify(config)};`,
  });
  linkPackages(await installed("xmcp"), root);
  await execa("xmcp", ["build"], {
    cwd: root,
    preferLocal: true,
    env: { ...NO_TELEMETRY, HOME: root },
  });
  return { root, args: ["dist/http.js"], env: NO_TELEMETRY };
}

/** Legacy only, with sessions. It runs with plain JSON replies, its faster mode. */
export async function mcpFramework(root, { count }) {
  const tool = (name) => [
    `dist/tools/${name}.js`,
    `import { MCPTool } from "mcp-framework";
    import { z } from "zod";
    export default class extends MCPTool {
      name = "${name}";
      description = ${DESCRIPTION};
      schema = z.object(${INPUT});
      async execute({ query, limit }) { return { query, limit }; }
    }`,
  ];
  write(root, {
    ...Object.fromEntries(names(count).map(tool)),
    "package.json": '{ "name": "bench", "version": "1.0.0", "type": "module" }',
    "dist/index.js": `import { MCPServer } from "mcp-framework";
      const options = { port: Number(process.env.PORT), host: "127.0.0.1", responseMode: "batch" };
      await new MCPServer({ transport: { type: "http-stream", options } }).start();`,
  });
  linkPackages(await installed("mcp-framework"), root);
  return { root, args: ["dist/index.js"] };
}

/** With its request log off. */
export async function mcpUse(root, { count }) {
  const tool = (name) =>
    `server.tool({ name: "${name}", description: ${DESCRIPTION}, inputSchema: z.object(${INPUT}),
      outputSchema: z.object(${OUTPUT}) }, async ({ query, limit }) => ${RESULT});`;
  write(root, {
    "index.mjs": `import { MCPServer } from "mcp-use";
      import { z } from "zod";
      const server = new MCPServer({ name: "bench", version: "1.0.0", host: "127.0.0.1", logging: { enabled: false } });
      ${names(count).map(tool).join("\n")}
      await server.listen(Number(process.env.PORT));`,
  });
  linkPackages(await installed("mcp-use"), root);
  return { root, args: ["index.mjs"], env: NO_TELEMETRY };
}

/** FastMCP for Python, on uvloop and httptools, with JSON replies and its request log off. */
export async function fastMcp(root, { count }) {
  const args = [fileURLToPath(new URL("fastmcp-server.py", import.meta.url)), ...names(count)];
  const command = join(await installed("fastmcp"), "venv/bin/python");
  mkdirSync(root, { recursive: true });
  return { root, command, args, env: NO_TELEMETRY };
}

/** Parses the body and answers: no protocol, no checks. */
export async function floor(root) {
  write(root, {
    "index.mjs": `import { createServer } from "node:http";
      createServer((request, response) => {
        let body = "";
        request.on("data", (chunk) => (body += chunk)).on("end", () => {
          const { id, params } = JSON.parse(body || "{}");
          const { query, limit = 20 } = params?.arguments ?? {};
          response.setHeader("content-type", "application/json");
          response.end(JSON.stringify({ jsonrpc: "2.0", id, result: ${RESULT} }));
        });
      }).listen(process.env.PORT, "127.0.0.1");`,
  });
  return { root, args: ["index.mjs"] };
}
