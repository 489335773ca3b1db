import { z } from "zod";
import { StartupError } from "../api/errors.js";

export function whole(fallback: number, min: number = 1): z.ZodType<number> {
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
  MCP_STORE_POOL_SIZE: whole(10),
  /** Calls per user per minute; 0 for no limit. */
  MCP_RATE_LIMIT: whole(600, 0),
  /** How long after a crash its work counts as abandoned. */
  MCP_LEASE_SECONDS: seconds(30, 0.1),
  /** How long a client without Tasks waits for a long-running tool before it gets a job id. */
  MCP_JOB_WAIT_SECONDS: seconds(25),
  /** How long calls in flight may take to finish at shutdown. */
  MCP_DRAIN_SECONDS: seconds(25),
  /** Running tasks per user. */
  MCP_MAX_TASKS: whole(20),
  /** Calls and tasks in flight in this process. */
  MCP_MAX_CALLS: whole(256),
  MCP_MAX_BODY_BYTES: whole(1024 * 1024),
  /** Array items and object keys in one message. */
  MCP_MAX_ELEMENTS: whole(10_000),
  /** Text in one result. Clients cut or refuse longer ones. */
  MCP_MAX_RESULT_CHARS: whole(40_000),
  /** Text in one resource. */
  MCP_MAX_RESOURCE_CHARS: whole(5_000_000),
  /** The JSON of one record of `ctx.store` or one handle. */
  MCP_MAX_RECORD_CHARS: whole(5_000_000),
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

type Parsed<Schemas> = { [Index in keyof Schemas]: z.output<Schemas[Index]> };

/** What a schema takes, under its optional() and default(): "boolean", "array" and so on. */
export function kindOf(schema: z.core.$ZodType): string {
  const { type, innerType } = schema._zod.def as { type: string; innerType?: z.core.$ZodType };
  return innerType ? kindOf(innerType) : type;
}

/** A list is written with commas, or as JSON if an item has one. */
function listFrom(text: string): unknown {
  if (!text.trimStart().startsWith("["))
    return text.split(",").flatMap((item) => item.trim() || []);
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Settings arrive as text. z.boolean() would refuse "false", and z.coerce.boolean() read it as true. */
export function fromText(field: z.core.$ZodType, text: string): unknown {
  const kind = kindOf(field);
  if (kind === "boolean") return z.stringbool().safeParse(text).data ?? text;
  return kind === "array" ? listFrom(text) : text;
}

export function fieldsOf(schema: z.ZodType): Record<string, z.ZodType> {
  return schema instanceof z.ZodObject ? schema.shape : {};
}

function typed(schema: z.ZodType, values: Record<string, unknown>): Record<string, unknown> {
  const result = { ...values };
  for (const [name, field] of Object.entries(fieldsOf(schema))) {
    const value = values[name];
    if (typeof value === "string") result[name] = fromText(field, value);
  }
  return result;
}

/** A host whose settings come from elsewhere puts its own words before `problems`. */
export class WrongSettings extends StartupError {
  constructor(
    places: string,
    readonly problems: string,
  ) {
    super(`Correct these settings, in ${places}:${problems}`);
  }
}

/** Reports every wrong setting at once, by name and never with its value, which may be secret. */
export function readSettings<const Schemas extends z.ZodType[]>(
  schemas: Schemas,
  env: Record<string, string | undefined>,
  defaults: Record<string, string>,
  otherWayToGive?: (name: string) => string | undefined,
): Parsed<Schemas> {
  const given = Object.entries(env).filter(([, value]) => value);
  const values: Record<string, unknown> = { ...defaults, ...Object.fromEntries(given) };
  const results = schemas.map((schema) => schema.safeParse(typed(schema, values)));
  const problems = results
    .flatMap((result) => result.error?.issues ?? [])
    .map(({ path, message, code }) => {
      const name = String(path[0] ?? "Settings");
      const missing = code !== "custom" && values[name] === undefined;
      if (!missing) return `\n  ${name}: ${message}`;
      const otherWay = otherWayToGive?.(name);
      return `\n  ${name}: is not set${otherWay ? `. Set that variable, or ${otherWay}` : ""}`;
    });
  if (problems.length === 0) return results.map((result) => result.data) as Parsed<Schemas>;
  const places = `${otherWayToGive ? "the arguments, " : ""}.env or the environment`;
  throw new WrongSettings(places, problems.join(""));
}
