import { Command } from "commander";
import { addPromptCommand } from "./add-prompt/flags.js";
import { addResourceCommand } from "./add-resource/flags.js";
import { addToolCommand } from "./add-tool/flags.js";
import { addViewCommand } from "./add-view/flags.js";
import { bundleCommand } from "./bundle/flags.js";
import { callCommand } from "./call/flags.js";
import { checkCommand } from "./check/flags.js";
import { main } from "./frame.js";
import { importOpenApiCommand } from "./import-openapi/flags.js";
import { listCommand } from "./list/flags.js";
import { registerCommand } from "./register/flags.js";
import { removeCommand } from "./remove/flags.js";
import { upgradeCommand } from "./upgrade/flags.js";

const program = new Command("mcp-gen")
  .description("Add to, check and upgrade an MCP server")
  .enablePositionalOptions()
  .addCommand(addToolCommand)
  .addCommand(addResourceCommand)
  .addCommand(addPromptCommand)
  .addCommand(addViewCommand)
  .addCommand(removeCommand)
  .addCommand(registerCommand)
  .addCommand(listCommand)
  .addCommand(callCommand)
  .addCommand(checkCommand)
  .addCommand(bundleCommand)
  .addCommand(importOpenApiCommand)
  .addCommand(upgradeCommand);

void main(program);
