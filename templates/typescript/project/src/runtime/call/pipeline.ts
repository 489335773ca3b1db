import type { CallToolResult, InputRequiredResult } from "@modelcontextprotocol/server";
import type { App } from "../app.js";
import { KEY_LENGTH, type Tool } from "../catalogue.js";
import { Refusal } from "../errors.js";
import { digest } from "../store/space.js";
import { runAsTask } from "../tasks/start.js";
import { fromText, parseArguments } from "./arguments.js";
import { runUnkeyed } from "./attempt.js";
import { Call, type Exchange } from "./call.js";
import { confirm } from "./confirm.js";
import { runOnce } from "./idempotency.js";
import { progressFor, type Progress } from "./progress.js";
import { errorResult } from "./results.js";
import { withDeadline } from "./work.js";

export type Answer = CallToolResult | InputRequiredResult;

/** A call whose arguments have been checked. */
export interface ToolCall {
  call: Call;
  tool: Tool;
  /** As sent, without the key. Retries are compared on these, since defaults may be dynamic. */
  args: unknown;
  input: unknown;
  /** `ctx.idempotencyKey`, which also names the call's record. */
  key?: string;
  fingerprint?: string;
  /**
   * Why `input` is missing. It is thrown only if the key has no answer yet: a check such as "name
   * not taken" fails on the retry of the very call that took the name.
   */
  invalid?: unknown;
  confirmed?: boolean;
  progress?: Progress;
}

/** Every tool call, on every transport, goes through here. It never throws. */
export async function callTool(
  app: App,
  tool: Tool,
  sent: Record<string, unknown>,
  exchange: Exchange,
): Promise<Answer> {
  const { name, scopes, rateLimit, longRunning } = tool.definition;
  const call = new Call(app, exchange, { tool: name });
  const progress = progressFor(exchange.mcp);
  try {
    await call.admit(scopes, rateLimit);
    const toolCall = await validate(call, tool, sent);
    toolCall.progress = progress;
    if (longRunning) return await runAsTask(toolCall);
    if (tool.keyed) return await runOnce(toolCall);
    return (await confirm(toolCall)) ?? (await runUnkeyed(toolCall));
  } catch (error) {
    return errorResult(call.explain(error));
  } finally {
    progress?.close();
    call.log();
  }
}

async function validate(call: Call, tool: Tool, sent: Record<string, unknown>): Promise<ToolCall> {
  const { idempotency_key: givenKey, ...withoutKey } = sent;
  const args = fromText(tool.keyed ? withoutKey : sent, tool.inputJson, call.app.settings);
  const key = tool.keyed ? deriveKey(call, tool, givenKey) : undefined;
  const fingerprint = key || tool.definition.confirm ? digest(canonical(args)) : undefined;
  try {
    const input = await withDeadline(tool.timeoutMs, parseArguments(tool.input, args));
    return { call, tool, args, key, fingerprint, input };
  } catch (invalid) {
    if (!key) throw invalid;
    return { call, tool, args, key, fingerprint, input: undefined, invalid };
  }
}

function deriveKey({ app, space }: Call, tool: Tool, key: unknown): string {
  const { minLength, maxLength } = KEY_LENGTH;
  if (typeof key !== "string" || key.length < minLength || key.length > maxLength) {
    const message = `idempotency_key must be a string of ${minLength} to ${maxLength} characters, such as a UUID.`;
    throw new Refusal("invalid", message);
  }
  const { MCP_STORE_NAMESPACE } = app.settings;
  return digest(JSON.stringify([MCP_STORE_NAMESPACE, space.scope, tool.definition.name, key]));
}

/** JSON with sorted keys: a retry may give the same arguments in another order. */
function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  const field = (key: string): string =>
    `${JSON.stringify(key)}:${canonical((value as Record<string, unknown>)[key])}`;
  return `{${Object.keys(value).sort().map(field).join(",")}}`;
}
