import { Command } from "commander";
import { main } from "./frame.js";

const program = new Command("mcp-gen")
  .description("Add to, check and upgrade an MCP server")
  .enablePositionalOptions();

await main(program);
