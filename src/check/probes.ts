import { Halt, type Observation } from "./findings.js";
import { asObject, type JsonObject } from "../core/json.js";
import { limits } from "./limits.js";
import { type Ask, modernMeta, modernVersion, orSilence } from "./protocol.js";
import type { RuleId } from "./rules/catalogue.js";
import { observeQuestions, observeResult } from "./rules/results.js";
import { count, quote } from "./text.js";
import type { Tool } from "./tool-list.js";
import { describe, versionKey, type Wire } from "./wire/wire.js";

export async function listTools(ask: Ask): Promise<Tool[]> {
  const pages: Tool[][] = [];
  const cursors = new Set<unknown>();
  let cursor: unknown;
  while (pages.length < limits.pages) {
    const reply = await ask("tools/list", { cursor });
    const { tools, nextCursor } = asObject(reply.result);
    if (!Array.isArray(tools) || !tools.every((tool) => typeof asObject(tool).name === "string")) {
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
  if (asObject(reply.error).code !== code) return [{ id, seen: `It gave ${describe(reply)}` }];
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

/** Calls a tool once, and judges what a model would get of it. */
export async function probeCall(
  ask: Ask,
  wire: Wire,
  tool: Tool,
  { params, seconds }: { params: JsonObject; seconds: number },
): Promise<Observation[]> {
  const reply = await orSilence(ask("tools/call", params, seconds));
  const result = asObject(reply.result);
  // A legacy server sends its questions as requests, and a modern one in its result.
  const requests = [...wire.asked, ...Object.values(asObject(result.inputRequests)).map(asObject)];
  const questions = requests
    .filter(({ method }) => method === "elicitation/create")
    .map((request) => asObject(request.params));
  if (!result.isError && Array.isArray(result.content) && !result.inputRequests) {
    return [...observeQuestions(tool, questions), ...observeResult(tool, result)];
  }
  const needsPerson =
    questions.length > 0 || requests.some(({ method }) => method === "sampling/createMessage");
  const failure: Observation = needsPerson
    ? {
        id: "call-failed",
        level: "warning",
        seen: `${tool.name} asked for a user's or a model's answer, and check has neither`,
      }
    : { id: "call-failed", seen: `${tool.name} gave ${describe(reply)}` };
  return [...observeQuestions(tool, questions), failure];
}
