import { getOAuthProtectedResourceMetadataUrl } from "@modelcontextprotocol/server";
import { bearerToken, callerWith, unauthorised } from "../http/auth.js";
import type { Authenticator, AuthParts } from "../http/auth.js";
import { ExpiringCache } from "../http/oauth/cache.js";
import { refuse } from "../http/replies.js";
import { StoreUnavailable } from "../store/store.js";
import { holderOf } from "./grants.js";
import { keysFrom } from "./keys.js";
import { userOf, type Login } from "./login.js";
import { providerToken } from "./provider-tokens.js";
import { github } from "./providers/github.js";
import { discoverOpenId } from "./providers/openid.js";
import { Provider, reasonOf } from "./providers/provider.js";
import { addRoutes } from "./routes.js";
import { GITHUB, GOOGLE, loginSettings, type LoginSettings } from "./settings.js";

const CACHED_DOCUMENTS = 500;

function providerOf(settings: LoginSettings, callbackUrl: string): Provider {
  const url = settings.MCP_LOGIN_PROVIDER;
  if (url === GITHUB) return new Provider("GitHub", settings, callbackUrl, async () => github);
  const name = url === GOOGLE ? "Google" : new URL(url).host;
  return new Provider(name, settings, callbackUrl, () => discoverOpenId(settings));
}

/** This server as its clients' authorization server, in front of a provider that knows the users. */
export async function loginAuthenticator(parts: AuthParts): Promise<Authenticator> {
  const { engine, publicUrl } = parts;
  const settings = loginSettings(parts);
  const resource = publicUrl.href;
  const issuer = publicUrl.origin + publicUrl.pathname.replace(/\/mcp$/, "");
  const callback = `${issuer}/login/callback`;
  const scopes = parts.settings.MCP_TOKEN_SCOPES;
  const login: Login = {
    engine,
    settings,
    resource,
    issuer,
    keys: await keysFrom(settings.MCP_SECRET, resource),
    provider: providerOf(settings, callback),
    documents: new ExpiringCache(CACHED_DOCUMENTS),
    scopesOf: (subject) => scopes.get(subject) ?? scopes.get(userOf(settings, subject)) ?? [],
  };
  engine.additions.context.push((user) => ({ providerToken: () => providerToken(login, user) }));

  // The server starts all the same: those who are signed in do not need the provider.
  const provider = settings.MCP_LOGIN_PROVIDER;
  const start = (): Promise<void> =>
    login.provider.dialect().then(
      () => engine.log.info({ provider, callback }, "sign-in is on"),
      (error) =>
        engine.log.error(
          { provider, error: reasonOf(error) },
          "The provider is unavailable. Check MCP_LOGIN_PROVIDER.",
        ),
    );

  const metadataUrl = getOAuthProtectedResourceMetadataUrl(publicUrl);
  return {
    start,
    routes: (app) => addRoutes(login, app),
    ready: () => login.provider.dialect(),
    metadata: {
      url: metadataUrl,
      document: {
        resource,
        resource_name: engine.info.name,
        authorization_servers: [issuer],
        bearer_methods_supported: ["header"],
      },
    },
    async identify(request) {
      const token = bearerToken(request);
      if (!token) return unauthorised("Missing token", metadataUrl);
      try {
        const identity = await holderOf(login, token);
        if (!identity) return unauthorised("The token is unknown, expired or revoked", metadataUrl);
        const { subject, name, emails } = identity;
        const claims = { sub: subject, name, email: emails[0] };
        const auth = { subject, claims, scopes: login.scopesOf(subject) };
        const caller = callerWith(userOf(settings, subject), auth, parts.settings);
        return { ...caller, hasFixedScopes: true };
      } catch (error) {
        if (!(error instanceof StoreUnavailable)) throw error;
        // A 401 would make the client drop a token that is still good.
        engine.log.error({ error: error.message }, "token not checked");
        return refuse(503, "The server's store is unavailable. Retry in a moment.");
      }
    },
  };
}
