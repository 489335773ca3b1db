import { type ToolRequest, toolSpecOf } from "../core/item-request.js";
import { serverNameFrom } from "../core/names.js";
import type { Kind } from "../core/tool-spec.js";
import { transaction } from "../system/transaction.js";
import type { ForeignTool } from "../targets/foreign-part.js";
import { findForeign } from "../targets/registry.js";
import type { EditOptions } from "./editing.js";

export interface ForeignAddition extends ForeignTool {
  kind: Kind;
}

/** `add-tool` in a project that we did not generate. `willAsk` is whether `readTool` asks questions. */
export async function addForeignTool(
  readTool: (serverName: string) => Promise<ToolRequest>,
  options: EditOptions & { willAsk: boolean },
): Promise<ForeignAddition> {
  const { root, part } = await findForeign(options.cwd);
  // First, so that nobody answers questions about a project that is then refused.
  if (options.willAsk) part.checkProject(root);
  const serverName = serverNameFrom(part.describe(root).name);
  const request = await readTool(serverName);
  part.checkKind(request.kind);
  const spec = toolSpecOf(request, serverName);
  return transaction(root, options, async (save) => {
    const tool = await part.planTool(root, spec);
    save(tool.plan);
    return { ...tool, kind: request.kind };
  });
}
