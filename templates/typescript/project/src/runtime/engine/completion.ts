import type { Completers } from "../api/item.js";
import { runWithContext } from "./items.js";
import type { UserRequest } from "./request.js";
import { safeText } from "./text.js";

const MAX_VALUES = 100;

export interface Completion {
  values: string[];
  total?: number;
  hasMore?: boolean;
}

/** Suggestions for a prompt's argument or a template's variable. */
export async function complete(
  request: UserRequest,
  completers: Completers<Record<string, unknown>> = {},
  argument: { name: string; value: string },
  others: Record<string, string> = {},
): Promise<Completion> {
  const completer = Object.hasOwn(completers, argument.name) && completers[argument.name];
  if (!completer) return { values: [] };
  const all = await runWithContext(request, async (ctx) => completer(argument.value, ctx, others));
  const values = all.slice(0, MAX_VALUES).map(safeText);
  return { values, total: all.length, hasMore: all.length > MAX_VALUES };
}
