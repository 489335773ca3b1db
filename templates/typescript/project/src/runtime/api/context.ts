import type { z } from "zod";

/** project.ts merges the author's types into this, so that no layer imports the author's files. */
export interface ProjectTypes {}

/** What `createServices` in src/services.ts returns. */
export type Services = (ProjectTypes extends { services: infer Type } ? Type : unknown) & {
  ready?(): Promise<unknown>;
  close?(): Promise<unknown>;
};

/** The settings of src/config.ts, parsed. */
export type Config = ProjectTypes extends { config: infer Type } ? Type : object;

/** Takes a message, or an object of fields and then a message. */
export interface LogMethod {
  (message: string, ...values: unknown[]): void;
  (fields: unknown, message?: string, ...values: unknown[]): void;
}

export type Logger = Record<"debug" | "info" | "warn" | "error", LogMethod>;

/** Who is calling. It never holds the token, which must not be passed on to other services. */
export interface Auth {
  subject: string;
  /** The granted scopes, and those that they imply. */
  scopes: readonly string[];
  claims: Readonly<Record<string, unknown>>;
  /** Whether the caller holds a scope. Over stdio the local user holds every one. */
  has(scope: string): boolean;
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
  /** One page, in key order. */
  list<T = unknown>(options?: ListOptions<T>): Promise<Page<T>>;
}

export interface ListOptions<T> {
  prefix?: string;
  /** From the page before. */
  cursor?: string;
  /** 100, or up to 1,000. A page larger than four times MCP_MAX_RECORD_CHARS is refused. */
  limit?: number;
  /** Keeps only the records that it accepts. The others are read in large batches and skipped. */
  where?(value: T, key: string): boolean;
}

export interface Page<T> {
  entries: { key: string; value: T }[];
  /** Leads to the next page, if there is one. */
  cursor?: string;
}

/** The project's optional features merge their members of `ctx` into this. */
export interface FeatureContext {}

/** The same for what `routes` and `authenticate` of src/server.ts are given. */
export interface FeatureServerParts {}

/** What tools, resources and prompts are given. */
export interface Context extends FeatureContext {
  /** A stable id from the verified token; "local" over stdio and without auth. */
  readonly user: string;
  readonly auth: Auth;
  readonly services: Services;
  readonly store: UserStore;
  /** Aborts on cancellation, at the deadline and at shutdown. Pass it to all that you await. */
  readonly signal: AbortSignal;
  readonly log: Logger;
  /** Over HTTP: the request's headers, without those that carry credentials. */
  readonly request?: { headers: Headers };
  /** A `pg` client. In a rerunnable tool, all that it does commits with the result, exactly once. */
  readonly db: ProjectTypes extends { db: infer Client }
    ? () => Client
    : "ctx.db() needs the PostgreSQL store";
}

export interface ToolContext<Key = string | undefined> extends Context {
  /** The same on every retry, and unique to this user and tool: forward it to other APIs. */
  readonly idempotencyKey: Key;
  /** Call it as often as you like: it is throttled, and dropped if the client did not ask. */
  progress(done: number, total?: number, message?: string): void;
  /** In a long-running tool, asks the user to fill in a flat form. Undefined if they decline. */
  ask<Form extends z.ZodObject>(question: string, form: Form): Promise<z.output<Form> | undefined>;
}
