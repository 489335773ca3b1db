import { StartupError } from "../api/errors.js";
import { callerOf, LOCAL_USER, type Caller } from "../engine/client.js";
import type { Engine } from "../engine/engine.js";
import { digest } from "../store/ids.js";
import { bearerToken, callerWith, unauthorised } from "./auth.js";
import type { Authenticator, AuthenticatorFactory, AuthParts } from "./auth.js";
import { customAuth } from "./custom-auth.js";
import { refuse } from "./replies.js";
import type { HttpSettings } from "./settings.js";

/** What reverse proxies and tunnels add to the requests that they pass on. */
const PROXY_HEADERS =
  /^(forwarded|via|x-forwarded-.*|x-real-ip|x-original-forwarded-for|cf-connecting-ip|true-client-ip|fly-client-ip|x-envoy-external-address)$/;

const BUILT_IN: Record<string, AuthenticatorFactory> = {
  token: ({ settings }) => staticTokens(settings),
  oauth: async (parts) => (await import("./oauth/authenticator.js")).oauth(parts),
  custom: customAuth,
  none: ({ engine, settings }) => noAuth(engine, settings),
};

/** The authenticator that MCP_AUTH names. `added` are the kinds that features bring. */
export async function createAuthenticator(
  parts: AuthParts,
  added: Record<string, AuthenticatorFactory> = {},
): Promise<Authenticator> {
  const kind = parts.settings.MCP_AUTH;
  const create = added[kind] ?? BUILT_IN[kind];
  if (create) return create(parts);
  throw new StartupError(
    `MCP_AUTH is ${kind}, which this project does not hold. Run mcp-gen upgrade --auth ${kind}, then install and build again.`,
  );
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
