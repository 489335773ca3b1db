import type { Settings } from "./settings.js";

const MAX_DEPTH = 64;

/** Says which limit a parsed value breaks, before anything recursive or per-element sees it. */
export function tooComplex(whole: unknown, { MCP_MAX_ELEMENTS }: Settings): string | undefined {
  let elements = 0;
  function visit(value: unknown, depth: number): string | undefined {
    if (typeof value !== "object" || value === null) return undefined;
    if (depth > MAX_DEPTH) return `The request is nested more than ${MAX_DEPTH} levels deep.`;
    const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
    if ((elements += children.length) > MCP_MAX_ELEMENTS) {
      return `The request has more than ${MCP_MAX_ELEMENTS} elements. Send it in parts.`;
    }
    for (const child of children) {
      const problem = visit(child, depth + 1);
      if (problem) return problem;
    }
    return undefined;
  }
  return visit(whole, 1);
}
