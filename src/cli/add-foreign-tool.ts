import { UsageError } from "../core/errors.js";
import { serverNameFrom } from "../core/names.js";
import { findUp } from "../system/files.js";
import { planForeignTool, refuseForeignKind } from "../targets/typescript/foreign/index.js";
import { readManifest } from "../targets/typescript/foreign/project.js";
import { survey } from "../targets/typescript/foreign/survey.js";
import { toolSpecOf, type ToolRequest } from "../targets/typescript/own-items.js";
import { editFolder } from "./editing.js";
import { type CommonFlags, finish, isInteractive, planFields, planText } from "./frame.js";

/** `add-tool` in a project that we did not generate. */
export async function addForeignTool(
  flags: CommonFlags,
  readTool: (serverName: string) => Promise<ToolRequest>,
): Promise<void> {
  const root = findUp("package.json", process.cwd());
  if (!root) {
    throw new UsageError(
      `There is no package.json in ${process.cwd()} or above. Run this in an MCP server's folder, or make one with create-mcp-server.`,
    );
  }
  // First, so that nobody answers questions about a project that is then refused.
  if (isInteractive(flags)) survey(root);
  const serverName = serverNameFrom(readManifest(root).name ?? "");
  const request = await readTool(serverName);
  const { kind } = request;
  refuseForeignKind(kind);
  const spec = toolSpecOf(request, serverName);
  const { plan, manual, notes } = await editFolder(root, flags, async (save) => {
    const tool = await planForeignTool(survey(root), spec);
    save(tool.plan);
    return tool;
  });

  const file = plan.changes[0]!.path;
  const verb = flags.dryRun ? "Would add" : manual ? "Wrote, but did not connect," : "Added";
  const text = [
    `${verb} the ${kind} tool ${spec.name}:`,
    planText(flags, plan),
    ...(manual ? [manual.reason, ...manual.lines.map((line) => `  ${line}`)] : []),
    ...notes,
    ...(flags.dryRun ? [] : [`Fill in the TODO in ${file}, then build the project.`]),
  ].join("\n");
  finish(
    flags,
    { ok: true, ...planFields(flags, plan), name: spec.name, file, kind, manual, notes },
    text,
  );
}
