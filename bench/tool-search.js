// How well search_tools finds GitHub's operations, and what the tool list costs.
// Usage: node bench/tool-search.js PROJECT DOCUMENT
// PROJECT is a built import of DOCUMENT, GitHub's description, made with --with tool-search.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { heldOut, requests } from "./tool-search-queries.js";

const [project, documentPath] = process.argv.slice(2);
const read = (path) => JSON.parse(readFileSync(path, "utf8"));
const [{ tools: toolOf }] = Object.values(read(join(project, ".mcp-gen/openapi.json")).apis);
const names = new Map(
  Object.entries(read(documentPath).paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, { operationId }]) => [
      operationId,
      toolOf[`${method.toUpperCase()} ${path}`],
    ]),
  ),
);

const client = new Client({ name: "bench", version: "1" });
const args = [join(project, "build/index.js"), "stdio"];
const env = { LOG_LEVEL: "error" };
await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
console.log(`tools/list: ${Buffer.byteLength(JSON.stringify(await client.listTools()))} bytes`);

for (const [label, set] of Object.entries({ "tuned on": requests, "held out": heldOut })) {
  let hits = 0;
  for (const [query, ids] of Object.entries(set)) {
    const { content } = await client.callTool({ name: "search_tools", arguments: { query } });
    const found = JSON.parse(content[0].text).tools.map(({ name }) => name);
    if (ids.split(" ").some((id) => found.includes(names.get(id)))) hits++;
    else if (set === requests) console.log(`  missed "${query}": ${found.join(" ")}`);
  }
  console.log(`${label}: ${hits} of ${Object.keys(set).length} among the first five`);
}
await client.close();
