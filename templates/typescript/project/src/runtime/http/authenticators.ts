import { callerOf, LOCAL_USER, type Caller } from "../engine/client.js";
import type { Engine } from "../engine/engine.js";
import { digest } from "../store/ids.js";
import { bearerToken, callerWith, unauthorised, type Authenticator } from "./auth.js";
import { refuse } from "./replies.js";
import type { HttpSettings } from "./settings.js";

/** What reverse proxies and tunnels add to the requests that they pass on. */
const PROXY_HEADERS =
  /^(forwarded|via|x-forwarded-.*|x-real-ip|x-original-forwarded-for|cf-connecting-ip|true-client-ip|fly-client-ip|x-envoy-external-address)$/;

/** The authenticator that MCP_AUTH names. */
export async function createAuthenticator(
  engine: Engine,
  settings: HttpSettings,
  publicUrl: URL,
): Promise<Authenticator> {
  switch (settings.MCP_AUTH) {
    case "token":
      return staticTokens(settings);
    case "oauth":
      return (await import("./oauth.js")).oauth(engine, settings, publicUrl);
    case "none":
      return noAuth(engine, settings);
  }
}

function staticTokens(settings: HttpSettings): Authenticator {
  // Looked up by digest, so the time that a look-up takes says nothing about a token.
  const callers = new Map<string, Caller>();
  for (const { user, token } of settings.MCP_AUTH_TOKENS) {
    callers.set(
      digest(token),
      callerWith(user, { scopes: settings.MCP_TOKEN_SCOPES.get(user) }, settings),
    );
  }
  return {
    identify: (request) =>
      callers.get(digest(bearerToken(request) ?? "")) ?? unauthorised("Missing or unknown token"),
  };
}

/** Without auth, listening on loopback is the only guard, and a proxy or a tunnel goes around it. */
function noAuth({ log }: Engine, { MCP_ALLOW_UNAUTHENTICATED }: HttpSettings): Authenticator {
  const caller = callerOf(LOCAL_USER);
  return {
    identify(request) {
      const header =
        !MCP_ALLOW_UNAUTHENTICATED &&
        [...request.headers.keys()].find((name) => PROXY_HEADERS.test(name));
      if (!header) return caller;
      const message =
        "This server has no auth, so it refuses requests that came through a proxy. Set MCP_AUTH, or MCP_ALLOW_UNAUTHENTICATED=true if the proxy authenticates.";
      log.warn({ header }, message);
      return refuse(403, message);
    },
  };
}
