import { z } from "zod";

function wholeNumber(fallback: number, min: number = 1): z.ZodType<number> {
  return z.coerce.number().int().min(min).default(fallback);
}

export function seconds(fallback: number, min: number = 0): z.ZodType<number> {
  return z.coerce.number().min(min).max(3600).default(fallback);
}

export function choice<const Value extends string>(values: Value[]): z.ZodType<Value, string> {
  return z.string().toLowerCase().pipe(z.enum(values));
}

/** The settings of every transport. Those of HTTP are in http/settings.ts. */
export const settings = z.object({
  /** Other programs use this name too, so their usual levels must not stop the start. */
  LOG_LEVEL: choice(["trace", "debug", "info", "warn", "warning", "error", "fatal", "silent"])
    .transform((level) => (level === "warning" ? "warn" : level))
    .default("info"),
  MCP_STORE_URL: z.string(),
  /** Keeps servers that share a database apart. The default is the server's name. */
  MCP_STORE_NAMESPACE: z.string().regex(/^[a-z][a-z0-9-]{0,62}$/),
  /** Accepts a Redis that can lose acknowledged records, so that a retried write may run twice. */
  MCP_STORE_ALLOW_LOSS: z.stringbool().default(false),
  /** The most connections to PostgreSQL from this process. */
  MCP_STORE_POOL_SIZE: wholeNumber(10),
  /** Calls per user per minute; 0 for no limit. */
  MCP_RATE_LIMIT: wholeNumber(600, 0),
  /** How long after a crash its work counts as abandoned. */
  MCP_LEASE_SECONDS: seconds(30, 0.1),
  /** How long a client without Tasks waits for a long-running tool before it gets a job id. */
  MCP_JOB_WAIT_SECONDS: seconds(25),
  /** How long calls in flight may take to finish at shutdown. */
  MCP_DRAIN_SECONDS: seconds(25),
  /** Running tasks per user. */
  MCP_MAX_TASKS: wholeNumber(20),
  /** Calls and tasks in flight in this process. */
  MCP_MAX_CALLS: wholeNumber(256),
  MCP_MAX_BODY_BYTES: wholeNumber(1024 * 1024),
  /** Array items and object keys in one message. */
  MCP_MAX_ELEMENTS: wholeNumber(10_000),
  /** Text in one result. Clients cut or refuse longer ones. */
  MCP_MAX_RESULT_CHARS: wholeNumber(40_000),
  /** Text in one resource. */
  MCP_MAX_RESOURCE_CHARS: wholeNumber(5_000_000),
  /** The JSON of one record of `ctx.store` or one handle. */
  MCP_MAX_RECORD_CHARS: wholeNumber(5_000_000),
  /** Whether clients from before revision 2026-07-28 are served. */
  MCP_LEGACY: choice(["serve", "reject"]).default("serve"),
  /** Shows clients the message of an unexpected error, which may be secret. The dev script sets it. */
  MCP_SHOW_ERRORS: z.stringbool().default(false),
  /** Emits the SDK's OpenTelemetry spans to the tracer that you register. */
  MCP_OTEL: z.stringbool().default(false),
});

export type Settings = z.output<typeof settings>;

declare module "../api/server.js" {
  interface RuntimeSettings extends Settings {}
}
