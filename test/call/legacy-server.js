import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "legacy", version: "1.0.0" });
server.registerTool("double", { inputSchema: { n: z.number() } }, ({ n }) => ({
  content: [{ type: "text", text: String(2 * n) }],
}));
await server.connect(new StdioServerTransport());
