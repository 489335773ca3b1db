// What src/server.ts can define in a project with HTTP.
import type { Hono } from "hono";
import type { Config, FeatureServerParts, Logger, Services } from "../api/context.js";

/** What `routes` and `authenticate` are given. */
export interface ServerParts extends FeatureServerParts {
  services: Services;
  config: Config;
  log: Logger;
}

export interface Credentials {
  /** The bearer token of the Authorization header, if there is one. */
  token?: string;
  /** A header that you read here is kept from `ctx.request`. */
  headers: Headers;
}

export interface Identified {
  /** Owns the caller's keys, handles and records, so it must never change or be given to another. */
  user: string;
  scopes?: readonly string[] | null;
  claims?: Record<string, unknown>;
}

type Verdict = Identified | undefined | null | false | "" | void;

declare module "../api/server.js" {
  interface ServerDefinition {
    /** Adds your own HTTP routes. Anyone can reach them, so give each the auth that it needs. */
    routes?(app: Hono, parts: ServerParts): unknown;
    /** Says who is calling, when MCP_AUTH is custom. Return nothing for a 401. A throw gives 503. */
    authenticate?(credentials: Credentials, parts: ServerParts): Verdict | Promise<Verdict>;
  }
}
