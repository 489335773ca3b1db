// What every kind of auth shares.
import {
  bearerAuthChallengeResponse,
  OAuthError,
  OAuthErrorCode,
} from "@modelcontextprotocol/server";
import type { Hono } from "hono";
import type { Auth } from "../api/context.js";
import { callerOf, type Caller } from "../engine/client.js";
import type { Engine } from "../engine/engine.js";
import type { ServerParts } from "./server-definition.js";
import type { HttpSettings } from "./settings.js";

export interface HttpCaller extends Caller {
  /** Headers that carried this caller's credentials, beside the usual ones. Tools never see them. */
  secretHeaders?: string[];
}

export interface Authenticator {
  /** The caller, or the reply that turns the request away. */
  identify(request: Request): HttpCaller | Response | Promise<HttpCaller | Response>;
  /** With OAuth: the protected-resource metadata, and where clients find it. */
  metadata?: { url: string; document: object };
  /** Adds routes of its own, such as sign-in pages. They come after the Host and Origin check. */
  routes?(app: Hono<{ Bindings: Connection }>): void;
  /** Called once, before the first request is identified. */
  start?(): Promise<void>;
  /** For /readyz. It throws while nobody could be identified. */
  ready?(): Promise<unknown>;
}

/** What the host knows of a request's connection. */
export interface Connection {
  /** The address of the other end, which behind a proxy is the proxy's. */
  address?: string;
}

export interface AuthParts {
  engine: Engine;
  settings: HttpSettings;
  publicUrl: URL;
  /** Every setting as text, for a kind of auth that has settings of its own. */
  env: Record<string, string>;
  serverParts: ServerParts;
}

/** It throws StartupError if its settings are wrong. */
export type AuthenticatorFactory = (parts: AuthParts) => Authenticator | Promise<Authenticator>;

export function bearerToken(request: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
}

/** A 401. `scopes` are those that the client should ask for when it signs in. */
export function unauthorised(
  reason: string,
  resourceMetadataUrl?: string,
  scopes?: string[],
): Response {
  const error = new OAuthError(OAuthErrorCode.InvalidToken, reason);
  return bearerAuthChallengeResponse(error, { resourceMetadataUrl, requiredScopes: scopes });
}

/** The 403 that makes a client ask for more scopes. */
export function insufficientScope(
  requiredScopes: string[],
  resourceMetadataUrl?: string,
): Response {
  const error = new OAuthError(OAuthErrorCode.InsufficientScope, "Insufficient scope");
  return bearerAuthChallengeResponse(error, { resourceMetadataUrl, requiredScopes });
}

/** A caller who holds the granted scopes, and all that those imply. */
export function callerWith(
  user: string,
  auth: Partial<Auth>,
  { MCP_SCOPE_IMPLIES }: HttpSettings,
): Caller {
  const scopes = new Set(auth.scopes);
  // A Set's loop also visits what is added during it, so implications chain.
  for (const scope of scopes) {
    for (const implied of MCP_SCOPE_IMPLIES.get(scope) ?? []) scopes.add(implied);
  }
  return callerOf(user, { ...auth, scopes: [...scopes] });
}
