import type { StarterSet } from "../core/tool-list.js";
import type { SmokeCall } from "./target.js";

/** A harmless call for each starter set. The sets have the same tools in every language. */
export const smokeCalls: Record<StarterSet, SmokeCall> = {
  shop: { name: "search_orders", arguments: {} },
  hello: { name: "hello", arguments: { name: "world" } },
};
