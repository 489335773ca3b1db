// What is measured. The cases of one part take short turns, so that a drift in the machine's speed
// hits all alike. `warmUp` is in seconds per case, which the slower servers need to be compiled.
import * as build from "./contenders.js";

export const ERAS = ["modern", "legacy"];
export const STORES = ["memory", "sqlite", "redis", "postgres"];
export const FLOOR = "node:http";
export const RIVALS = {
  textbook: build.textbook,
  "textbook/hoisted": build.hoisted,
  "textbook/sessions": build.sessions,
  xmcp: build.xmcp,
  "mcp-framework": build.mcpFramework,
  "mcp-use": build.mcpUse,
  FastMCP: build.fastMcp,
};
/** "baseline" is ours as another checkout generates it. */
export const BUILDERS = { ours: build.ours, baseline: build.ours, ...RIVALS, [FLOOR]: build.floor };

const LEGACY_ONLY = ["textbook/sessions", "mcp-framework"];
const OURS = ["ours", "baseline"];
export const caseOf = (name, rest) => ({ name, era: "modern", kind: "read", count: 10, ...rest });

export const PARTS = {
  rivals: {
    warmUp: 5,
    cases: ERAS.flatMap((era) => [
      ...Object.keys(BUILDERS)
        .filter((name) => era === "legacy" || !LEGACY_ONLY.includes(name))
        .map((name) => caseOf(name, { era })),
      ...OURS.map((name) => caseOf(name, { era, withoutToken: true })),
    ]),
  },
  tools: {
    warmUp: 2,
    cases: [
      ...[...OURS, "textbook"].flatMap((name) =>
        ["read", "list"].map((kind) => caseOf(name, { kind, count: 100 })),
      ),
      ...OURS.flatMap((name) => [10, 1000].map((count) => caseOf(name, { count }))),
    ],
  },
  ...Object.fromEntries(
    STORES.map((store) => [
      store,
      {
        // A read that is still being compiled would make the write look cheap beside it.
        warmUp: 5,
        cases: OURS.flatMap((name) =>
          ["read", "write"].map((kind) => caseOf(name, { kind, store })),
        ),
      },
    ]),
  ),
};
