// Runs the author's code other than tools: resources, prompts, completions and `visible`.
import type { Context } from "../api/context.js";
import type { ItemDefinition } from "../api/item.js";
import type { ItemKind } from "../api/server.js";
import { DEFAULT_TIMEOUT_SECONDS } from "./catalogue/definitions.js";
import { contextFor } from "./context.js";
import type { UserRequest } from "./request.js";

interface Item {
  definition: ItemDefinition;
}

/** Runs the author's code with a deadline, counted among the calls in flight. */
export function runWithContext<T>(
  request: UserRequest,
  code: (ctx: Context) => Promise<T>,
): Promise<T> {
  const { cancellation } = request.client;
  return request.engine.inFlight.run(
    { timeoutMs: DEFAULT_TIMEOUT_SECONDS * 1000, cancellation },
    (execution) => code(contextFor(request, execution)),
  );
}

/** Those of `items` that `visible` of src/server.ts shows to the caller. */
export async function visibleOf<T extends Item>(
  request: UserRequest,
  kind: ItemKind,
  items: T[],
): Promise<T[]> {
  const { visible } = request.engine.server;
  if (!visible) return items;
  const shown = await runWithContext(request, (ctx) =>
    Promise.all(items.map(async ({ definition }) => visible({ ...definition, kind }, ctx))),
  );
  return items.filter((_, index) => shown[index]);
}
