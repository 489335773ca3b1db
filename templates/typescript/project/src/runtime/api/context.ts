import type { z } from "zod";
import type { Services } from "../../services.js";
import type { Logger } from "../log.js";

/** Who is calling. It never holds the token, which must not be passed on to other services. */
export interface Auth {
  subject: string;
  /** The granted scopes, and those that they imply. */
  scopes: readonly string[];
  claims: Readonly<Record<string, unknown>>;
}

/** The caller's own JSON records. Data that users share belongs in your database. */
export interface UserStore {
  get<T = unknown>(key: string): Promise<T | undefined>;
  /** Without `ttlSeconds`, the record is kept until it is deleted. */
  set(key: string, value: unknown, options?: { ttlSeconds?: number }): Promise<void>;
  /** Loses no concurrent change: `change` runs again if the record changed meanwhile. */
  update<T>(
    key: string,
    change: (current: T | undefined) => T | Promise<T>,
    options?: { ttlSeconds?: number },
  ): Promise<T>;
  delete(key: string): Promise<void>;
  /** One page in key order: 100 records, or `limit` up to 1,000. `cursor` leads to the next. */
  list<T = unknown>(options?: {
    prefix?: string;
    cursor?: string;
    limit?: number;
  }): Promise<{ entries: { key: string; value: T }[]; cursor?: string }>;
}

/** What tools, resources and prompts are given. Pass it on whole: `{ ...ctx }` is no copy of it. */
export interface Context {
  /** A stable id from the verified token; "local" over stdio and without auth. */
  readonly user: string;
  readonly auth: Auth;
  readonly services: Services;
  readonly store: UserStore;
  /** Aborts on cancellation, at the deadline and at shutdown. Pass it to all that you await. */
  readonly signal: AbortSignal;
  readonly log: Logger;
}

export interface ToolContext<Key = string | undefined> extends Context {
  /** The same on every retry, and unique to this user and tool: forward it to other APIs. */
  readonly idempotencyKey: Key;
  /** Call it as often as you like: it is throttled, and dropped if the client did not ask. */
  progress(done: number, total?: number, message?: string): void;
  /** In a long-running tool, asks the user to fill in a flat form. Undefined if they decline. */
  ask<Form extends z.ZodObject>(question: string, form: Form): Promise<z.output<Form> | undefined>;
}
