import { randomUUID } from "node:crypto";
import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { type Answerer, withConnection } from "../call/connect.js";
import { type CallEvents, callToEnd, findTool, listTools } from "../call/tools.js";
import { type Pair, propertiesOf, readValues } from "../call/values.js";
import type { JsonObject } from "../core/json.js";
import { reach, type ServerOptions } from "./reach.js";

export interface CallRequest {
  tool: string;
  /** Sent as they are. A pair of the same name wins. */
  args: JsonObject;
  pairs: Pair[];
}

export interface PreparedCall {
  tool: string;
  arguments: JsonObject;
  idempotencyKey?: string;
}

export interface CallOptions extends ServerOptions, CallEvents {
  dryRun?: boolean;
  answer: Answerer;
  /** Before anything is sent, so that the user has the key however the call ends. */
  onPrepared(call: PreparedCall): void;
}

export interface CallReport extends PreparedCall {
  ok: boolean;
  /** Absent in a dry run. */
  result?: CallToolResult;
  /** After a tool error, the end of the stderr of a server that we started. */
  stderr?: string;
}

function prepare({ name, inputSchema }: Tool, { args, pairs }: CallRequest): PreparedCall {
  const sent = { ...args, ...readValues(pairs, inputSchema) };
  if (!propertiesOf(inputSchema).has("idempotency_key")) return { tool: name, arguments: sent };
  sent.idempotency_key ??= randomUUID();
  return { tool: name, arguments: sent, idempotencyKey: String(sent.idempotency_key) };
}

/** A generated server logs every call, which adds nothing to the error that it returned. */
const withoutRoutineLines = (log: string): string =>
  log.replace(/^\{"level":"(info|debug)".*\n?/gm, "").trim();

export function call(request: CallRequest, options: CallOptions): Promise<CallReport> {
  return reach(options, (address) =>
    withConnection(address, options.answer, async ({ client, log }) => {
      const listed = await listTools(client);
      const tool = await findTool(client, listed, request.tool, address.scopeAdvice);
      const prepared = prepare(tool, request);
      if (options.dryRun) return { ok: true, ...prepared };
      options.onPrepared(prepared);
      const args = prepared.arguments;
      const { ok, result } = await callToEnd(client, listed, { tool, args }, options);
      return { ok, ...prepared, result, stderr: (!ok && withoutRoutineLines(log())) || undefined };
    }),
  );
}
