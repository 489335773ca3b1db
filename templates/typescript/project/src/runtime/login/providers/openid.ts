// Google, and any other OpenID Connect provider.
import * as oauth from "oauth4webapi";
import { discover, openIdPlace, secureEndpoint } from "../../http/oauth/discovery.js";
import { GOOGLE, type LoginSettings } from "../settings.js";
import { domainOf, requestOptions, type Dialect, type Identity } from "./provider.js";

export async function discoverOpenId(settings: LoginSettings): Promise<Dialect> {
  const issuer = settings.MCP_LOGIN_PROVIDER;
  const metadata = await discover(issuer, [openIdPlace(issuer)], "token_endpoint");
  secureEndpoint(metadata, "authorization_endpoint");
  secureEndpoint(metadata, "token_endpoint");
  if (metadata.userinfo_endpoint) secureEndpoint(metadata, "userinfo_endpoint");
  const server = metadata as oauth.AuthorizationServer;
  const client = { client_id: settings.MCP_LOGIN_CLIENT_ID };

  async function identify(tokens: oauth.TokenEndpointResponse): Promise<Identity> {
    const idToken = oauth.getValidatedIdTokenClaims(tokens)!;
    // Some providers tell the address only at their userinfo endpoint.
    const claims =
      idToken.email === undefined && server.userinfo_endpoint
        ? await oauth.processUserInfoResponse(
            server,
            client,
            idToken.sub,
            await oauth.userInfoRequest(server, client, tokens.access_token, requestOptions()),
          )
        : idToken;
    const { email, email_verified: verified, name, hd } = claims as Record<string, unknown>;
    // Cognito sends "true" as text.
    const emails = typeof email === "string" && String(verified) === "true" ? [email] : [];
    // A private Google account can have a verified work address. Only `hd` proves membership.
    const managed = typeof hd === "string" ? [hd] : [];
    return {
      subject: idToken.sub,
      name: typeof name === "string" ? name : undefined,
      emails,
      domains: issuer === GOOGLE ? managed : emails.map(domainOf),
    };
  }

  const isOffered = (scope: string): boolean => server.scopes_supported?.includes(scope) ?? false;
  const scopes = ["openid", "email", ...["profile", "offline_access"].filter(isOffered)];
  return { server, scopes, parameters: askForRefreshToken(issuer, scopes), identify };
}

function askForRefreshToken(issuer: string, scopes: string[]): Record<string, string> {
  if (issuer === GOOGLE) return { access_type: "offline", prompt: "consent" };
  // OpenID Connect wants this prompt. At Entra it would stop users for whom an admin has consented.
  const isEntra = new URL(issuer).hostname === "login.microsoftonline.com";
  return scopes.includes("offline_access") && !isEntra ? { prompt: "consent" } : {};
}
