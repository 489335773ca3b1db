import { Reply, type ToolResult } from "../../api/content.js";
import { isObject } from "../../store/json.js";
import type { Tool } from "../catalogue/tools.js";
import { checkedBlock, checkSize, plainResult, UnsendableResult } from "../content.js";
import { errorResult, Refusal } from "../refusal.js";
import type { UserRequest } from "../request.js";
import { safeText } from "../text.js";

/** A result that has been through `toResult` before: a job's, from the store. */
export class Finished {
  constructor(readonly result: ToolResult) {}
}

/**
 * Turns what a tool returned into its result, as it is stored. If that cannot be sent and the tool
 * has made a change, the error says so, or the model would make the change again.
 */
export async function toResult(
  request: UserRequest,
  tool: Tool,
  returned: unknown,
): Promise<ToolResult> {
  try {
    return await buildResult(request, tool, returned);
  } catch (error) {
    const { effect } = tool.definition;
    // A rerunnable tool's fault can still be rolled back, unless it is only the result's size.
    const isTooLarge = error instanceof UnsendableResult && error.outcome === "too_large";
    if (effect === "read" || (effect === "rerunnable" && !isTooLarge)) throw error;
    const { outcome, message } = request.explain(error);
    const problem = error instanceof UnsendableResult ? error.problem : message;
    const done = "The operation was carried out, so do not repeat it. Only its result is missing.";
    return errorResult(new Refusal(outcome, `${done} ${problem}`));
  }
}

async function buildResult(
  request: UserRequest,
  { definition }: Tool,
  returned: unknown,
): Promise<ToolResult> {
  if (returned instanceof Finished) return returned.result;
  const { output, longRunning, maxResultChars } = definition;
  const maxChars = maxResultChars ?? request.engine.settings.MCP_MAX_RESULT_CHARS;
  const given = returned instanceof Reply ? returned : new Reply(returned, []);
  // Only an `output` can declare a BigInt, and it lists one as a string.
  let value = output
    ? plainResult(await output.parseAsync(given.output), { bigIntAsText: true, maxChars })
    : plainResult(given.output, { maxChars });
  if (output && !isObject(value)) throw new TypeError("A tool's output must be an object.");
  if (longRunning) value = { status: "completed", ...(value !== undefined && { result: value }) };

  const result: ToolResult = { content: given.content.map(checkedBlock) };
  if (value !== undefined || result.content.length === 0) {
    const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "Done.");
    result.content.unshift({ type: "text", text: safeText(text) });
  }
  checkSize(result.content, maxChars);
  if (output || longRunning) result.structuredContent = value as Record<string, unknown>;
  if (given._meta) result._meta = plainResult(given._meta) as ToolResult["_meta"];
  return result;
}
