import type { ToolResult } from "../api/content.js";
import { ToolError } from "../api/errors.js";
import type { ItemKind, MiddlewareCall } from "../api/server.js";
import { isObject } from "../store/json.js";
import type { SqlSession } from "../store/store.js";
import { contextFor } from "./context.js";
import { openSql } from "./own-sql.js";
import { errorResult, Refusal } from "./refusal.js";
import type { UserRequest } from "./request.js";

/** Runs `step`, which never throws, inside the middleware of src/server.ts. */
export function withMiddleware<Result extends object>(
  request: UserRequest,
  args: Record<string, unknown> | undefined,
  step: () => Promise<Result | ToolResult>,
): Promise<Result | ToolResult> {
  const { middleware } = request.engine.server;
  if (!middleware?.length || !args) return step();

  let sql: SqlSession | undefined;
  let isOver = false;
  function sqlUntilOver(): SqlSession {
    sql = openSql(request, undefined);
    if (isOver) sql.end();
    return sql;
  }
  const call: MiddlewareCall = {
    kind: request.kind as ItemKind,
    name: request.name,
    args,
    ctx: contextFor(request, undefined, { sql: sqlUntilOver }),
    get outcome() {
      return request.outcome;
    },
  };
  let innermost: Result | ToolResult | undefined;

  // A failure comes back from `next()` as an error result, so that the code after it always runs.
  async function runFrom(index: number): Promise<Result | ToolResult> {
    if (index === middleware!.length) {
      sql?.releaseIfIdle(); // If waiting middleware held every connection, no tool would get one.
      return (innermost = await step());
    }
    let inner: Promise<Result | ToolResult> | undefined;
    try {
      const returned = await middleware![index]!(call, () => (inner ??= runFrom(index + 1)));
      const result = returned ?? (await inner);
      if (!isObject(result) || !isResultOf(call.kind, result)) {
        throw new TypeError("Middleware must return the result of next(), or throw a ToolError.");
      }
      // An error result in place of next() is a refusal too, and the log must not say "ok".
      if (result.isError && !inner) throw new ToolError(textOf(result as unknown as ToolResult));
      return result as Result;
    } catch (error) {
      await inner;
      const tookEffect = innermost && !("isError" in innermost) && hasEffects(request);
      const { outcome, message, retryAfterSeconds } = request.explain(error);
      const warning = tookEffect ? "The operation was carried out, so do not repeat it. " : "";
      request.refusal = new Refusal(outcome, warning + message, retryAfterSeconds);
      return errorResult(request.refusal);
    }
  }
  return runFrom(0).finally(() => {
    isOver = true;
    sql?.end();
  });
}

function isResultOf(kind: ItemKind, result: Record<string, unknown>): boolean {
  const field = { tool: "content", resource: "contents", prompt: "messages" }[kind];
  return Array.isArray(result[result.isError ? "content" : field]);
}

function textOf({ content }: ToolResult): string {
  return content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
}

function hasEffects({ engine, kind, name }: UserRequest): boolean {
  return kind === "tool" && engine.tools.get(name)?.definition.effect !== "read";
}
