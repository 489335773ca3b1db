import {
  bearerAuthChallengeResponse,
  OAuthError,
  OAuthErrorCode,
} from "@modelcontextprotocol/server";
import type { Auth } from "../api/context.js";
import type { App } from "../app.js";
import { localCaller, type Caller } from "../call/call.js";
import { digest } from "../store/space.js";
import type { HttpSettings } from "./settings.js";

const SHORT_TOKEN = 16;

export interface Authenticator {
  /** The caller, or the reply that turns the request away. */
  identify(request: Request): Caller | Response | Promise<Caller | Response>;
  /** With OAuth: the protected-resource metadata, and where clients find it. */
  metadata?: { url: string; document: object };
}

export async function createAuthenticator(
  app: App,
  settings: HttpSettings,
  publicUrl: URL,
): Promise<Authenticator> {
  if (settings.MCP_AUTH === "oauth")
    return (await import("./oauth.js")).oauth(app, settings, publicUrl);
  if (settings.MCP_AUTH === "none") return { identify: () => localCaller(false) };

  // Looked up by digest, so the time that a look-up takes says nothing about a token.
  const callers = new Map<string, Caller>();
  for (const { user, token } of settings.MCP_AUTH_TOKENS) {
    if (token.length < SHORT_TOKEN)
      app.log.warn({ user }, "this user's token is short enough to guess");
    const auth = authOf(user, settings.MCP_TOKEN_SCOPES.get(user) ?? [], {}, settings);
    callers.set(digest(token), { user, auth });
  }
  return {
    identify: (request) =>
      callers.get(digest(bearerToken(request) ?? "")) ?? unauthorised("Missing or unknown token"),
  };
}

export function bearerToken(request: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
}

export function unauthorised(reason: string, resourceMetadataUrl?: string): Response {
  const error = new OAuthError(OAuthErrorCode.InvalidToken, reason);
  return bearerAuthChallengeResponse(error, { resourceMetadataUrl });
}

export function authOf(
  subject: string,
  granted: string[],
  claims: Auth["claims"],
  { MCP_SCOPE_IMPLIES }: HttpSettings,
): Auth {
  const scopes = new Set(granted);
  // A Set's loop also visits what is added during it, so implications chain.
  for (const scope of scopes)
    for (const implied of MCP_SCOPE_IMPLIES.get(scope) ?? []) scopes.add(implied);
  return Object.freeze({ subject, scopes: Object.freeze([...scopes]), claims });
}
