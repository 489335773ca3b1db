import { addForeignTool } from "../../commands/add-foreign-tool.js";
import type { ToolRequest } from "../../core/item-request.js";
import {
  type CommonFlags,
  finish,
  isInteractive,
  planFields,
  planText,
  writeOptions,
} from "../frame.js";

/** `add-tool` in a project that we did not generate. */
export async function runForeign(
  flags: CommonFlags,
  readTool: (serverName: string) => Promise<ToolRequest>,
): Promise<void> {
  const options = { ...writeOptions(flags), willAsk: isInteractive(flags) };
  const { name, kind, plan, manual, notes } = await addForeignTool(readTool, options);

  const file = plan.changes[0]!.path;
  const verb = flags.dryRun ? "Would add" : manual ? "Wrote, but did not connect," : "Added";
  const text = [
    `${verb} the ${kind} tool ${name}:`,
    planText(flags, plan),
    ...(manual ? [manual.reason, ...manual.lines.map((line) => `  ${line}`)] : []),
    ...notes,
    ...(flags.dryRun ? [] : [`Fill in the TODO in ${file}, then build the project.`]),
  ].join("\n");
  finish(flags, { ok: true, ...planFields(flags, plan), name, file, kind, manual, notes }, text);
}
