import { command, main } from "./frame.js";

await main(command("create-mcp-server", "Create an MCP server"));
