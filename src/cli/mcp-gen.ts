import { Command } from "commander";
import { check } from "./check.js";
import { main } from "./frame.js";
import { importOpenApiCommand } from "./import-openapi.js";
import { addPromptCommand, addResourceCommand, addToolCommand, removeCommand } from "./items.js";
import { registerCommand } from "./register.js";
import { upgradeCommand } from "./upgrade.js";

const program = new Command("mcp-gen")
  .description("Add to, check and upgrade an MCP server")
  .enablePositionalOptions()
  .addCommand(addToolCommand)
  .addCommand(addResourceCommand)
  .addCommand(addPromptCommand)
  .addCommand(removeCommand)
  .addCommand(registerCommand)
  .addCommand(check)
  .addCommand(importOpenApiCommand)
  .addCommand(upgradeCommand);

void main(program);
