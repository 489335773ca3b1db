import { Halt, type Observation } from "./findings.js";
import { fields, type JsonObject } from "./json.js";
import { limits } from "./limits.js";
import { type Ask, modernMeta, modernVersion, orSilence } from "./protocol.js";
import type { RuleId } from "./rules/catalogue.js";
import { count, quote } from "./text.js";
import type { Tool, ToolCall } from "./tool-list.js";
import { describe, versionKey } from "./wire/wire.js";

export async function listTools(ask: Ask): Promise<Tool[]> {
  const pages: Tool[][] = [];
  const cursors = new Set<unknown>();
  let cursor: unknown;
  while (pages.length < limits.pages) {
    const reply = await ask("tools/list", { cursor });
    const { tools, nextCursor } = fields(reply.result);
    if (!Array.isArray(tools) || !tools.every((tool) => typeof fields(tool).name === "string")) {
      throw new Halt({ id: "list-failed", seen: `tools/list gave ${describe(reply)}` });
    }
    pages.push(tools);
    if (!nextCursor) return pages.flat();
    if (cursors.has(nextCursor)) {
      throw new Halt({ id: "endless-pages", seen: `The cursor ${quote(nextCursor)} came twice` });
    }
    cursor = nextCursor;
    cursors.add(cursor);
  }
  throw new Halt({ id: "endless-pages", seen: `It went on after ${count(limits.pages, "page")}` });
}

async function expectError(
  ask: Ask,
  id: RuleId,
  code: number,
  method: string,
  params: JsonObject,
): Promise<Observation[]> {
  const reply = await orSilence(ask(method, params));
  if (fields(reply.error).code !== code) return [{ id, seen: `It gave ${describe(reply)}` }];
  if (method === "tools/call" || (reply.status ?? 400) === 400) return [];
  return [{ id, seen: `It gave that error with HTTP ${reply.status}, not 400` }];
}

export const probeVersion = (ask: Ask): Promise<Observation[]> =>
  expectError(ask, "unsupported-version-code", -32022, "server/discover", {
    _meta: { ...modernMeta, [versionKey]: "2999-01-01" },
  });

/** It keeps the version: with no _meta at all, it would be a legacy request. */
export const probeMeta = (ask: Ask): Promise<Observation[]> =>
  expectError(ask, "missing-meta-code", -32602, "server/discover", {
    _meta: { [versionKey]: modernVersion },
  });

export const probeUnknownTool = (ask: Ask): Promise<Observation[]> =>
  expectError(ask, "unknown-tool-code", -32602, "tools/call", {
    name: "mcp_gen_no_such_tool",
    arguments: {},
  });

export async function probeCall(ask: Ask, call: ToolCall, seconds: number): Promise<Observation[]> {
  const reply = await orSilence(ask("tools/call", { ...call }, seconds));
  const { content, structuredContent, isError } = fields(reply.result);
  if (isError || !Array.isArray(content)) {
    return [{ id: "call-failed", seen: `${call.name} gave ${describe(reply)}` }];
  }
  const texts = content
    .map((block) => fields(block).text)
    .filter((text) => typeof text === "string");
  const size = Math.max(texts.join("").length, JSON.stringify(structuredContent ?? "").length);
  return size > 40_000
    ? [{ id: "result-size", seen: `${call.name}: ${count(size, "character")}` }]
    : [];
}
