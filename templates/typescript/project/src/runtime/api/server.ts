import type { Icon } from "./content.js";
import type { Context } from "./context.js";
import type { ItemDefinition } from "./item.js";

export type ItemKind = "tool" | "resource" | "prompt";

export interface MiddlewareCall {
  readonly kind: ItemKind;
  readonly name: string;
  /** As the client sent them: they are checked inside `next()`. For a resource, its variables. */
  readonly args: Record<string, unknown>;
  readonly ctx: Context;
  /** After `next()`, what the log says: "ok", "replayed", "invalid", "forbidden" and so on. */
  readonly outcome: string;
}

/**
 * Wraps a tool call, a resource's read or a prompt. `next()` never throws: a failure is a result
 * with `isError`. Return that result, or throw a ToolError to refuse the call.
 */
export type Middleware = (
  call: MiddlewareCall,
  next: () => Promise<any>,
) => object | void | Promise<object | void>;

/** Each layer that reads settings merges their names into this. */
export interface RuntimeSettings {}

/** With HTTP, http/server-definition.ts adds `routes` and `authenticate`. */
export interface ServerDefinition {
  title?: string;
  icons?: Icon[];
  websiteUrl?: string;
  /** What the model should know before it uses the tools. Clients cut it at 2 KB. */
  instructions?: string;
  /** Settings of the runtime that ship with the server. Those given where it runs win. */
  defaults?: { [Name in keyof RuntimeSettings]?: string | number | boolean };
  /** The first is the outermost. */
  middleware?: Middleware[];
  /** Whether the caller may see an item. A hidden one looks exactly like one that does not exist. */
  visible?(item: ItemDefinition & { kind: ItemKind }, ctx: Context): boolean | Promise<boolean>;
}

/** Make the result the default export of src/server.ts. */
export function defineServer(definition: ServerDefinition): ServerDefinition {
  return definition;
}
