import { getOAuthProtectedResourceMetadataUrl } from "@modelcontextprotocol/server";
import type { Caller } from "../../engine/client.js";
import { bearerToken, callerWith, unauthorised } from "../auth.js";
import type { Authenticator, AuthParts } from "../auth.js";
import { refuse } from "../replies.js";
import { scopesOf, subjectOf, TokenRefused, type Audiences } from "./claims.js";
import { discover, IssuerUnavailable, metadataPlaces } from "./discovery.js";
import { introspectionReader } from "./introspection.js";
import { isJwt, jwtReader, type TokenReader } from "./jwt.js";

interface Issuer {
  /** As its own metadata spells it. Clients compare this letter by letter. */
  id: string;
  jwts?: TokenReader;
  opaqueTokens?: TokenReader;
}

/** This server as an OAuth resource server, for access tokens from one issuer. */
export async function oauth({ engine, settings, publicUrl }: AuthParts): Promise<Authenticator> {
  const { log } = engine;
  const { MCP_OAUTH_CLIENT_ID: clientId, MCP_OAUTH_SCOPES: firstScopes } = settings;
  const configured = settings.MCP_OAUTH_ISSUER!;
  const audiences: Audiences = { resource: publicUrl.href, others: settings.MCP_OAUTH_AUDIENCE };
  const metadataUrl = getOAuthProtectedResourceMetadataUrl(publicUrl);
  let known: Issuer | undefined;

  async function findIssuer(): Promise<Issuer> {
    if (known) return known;
    const needed = clientId ? "introspection_endpoint" : "jwks_uri";
    const metadata = await discover(configured, metadataPlaces(configured), needed);
    return (known ??= {
      id: metadata.issuer,
      jwts: metadata.jwks_uri ? jwtReader(metadata, audiences) : undefined,
      opaqueTokens: clientId
        ? introspectionReader(metadata, audiences, clientId, settings.MCP_OAUTH_CLIENT_SECRET!)
        : undefined,
    });
  }

  async function verify(token: string): Promise<Caller> {
    if (!isJwt(token) && !clientId) {
      throw new TokenRefused("The token is no JWT, and the server has no MCP_OAUTH_CLIENT_ID");
    }
    const { id, jwts, opaqueTokens } = await findIssuer();
    const reader = jwts && isJwt(token) ? jwts : opaqueTokens!;
    const claims = await reader.read(token);
    // Only an introspection's answer may leave out `iss`.
    if (claims.iss !== undefined && claims.iss !== id) {
      throw new TokenRefused("The token is from another issuer", id, claims.iss);
    }
    const subject = subjectOf(claims, settings.MCP_OAUTH_USER_CLAIM);
    const scopes = scopesOf(claims, settings.MCP_OAUTH_SCOPE_CLAIMS);
    return callerWith(`${id}#${subject}`, { subject, scopes, claims }, settings);
  }

  async function ready(): Promise<void> {
    const { jwts, opaqueTokens } = await findIssuer();
    await Promise.all([jwts?.ready(), opaqueTokens?.ready()]);
  }

  function logUnavailable(error: unknown): void {
    if (!(error instanceof IssuerUnavailable)) throw error;
    log.error({ issuer: configured, error: error.message }, "issuer unavailable");
  }

  // The server starts all the same: the issuer may be starting too.
  await ready().catch(logUnavailable);

  return {
    ready,
    metadata: {
      url: metadataUrl,
      get document() {
        return {
          resource: audiences.resource,
          resource_name: engine.info.name,
          authorization_servers: [known?.id ?? configured],
          bearer_methods_supported: ["header"],
          scopes_supported: firstScopes.length > 0 ? firstScopes : undefined,
        };
      },
    },
    async identify(request) {
      const token = bearerToken(request);
      if (!token) {
        // The client reads the metadata next, which needs the issuer's own spelling.
        await findIssuer().catch(logUnavailable);
        return unauthorised("Missing token", metadataUrl, firstScopes);
      }
      try {
        return await verify(token);
      } catch (error) {
        if (error instanceof TokenRefused) {
          log.warn({ reason: error.message, ...error.mismatch }, "token refused");
          return unauthorised(error.message, metadataUrl, firstScopes);
        }
        logUnavailable(error);
        // A 401 would send the user to sign in again, at the very server that is down.
        return refuse(503, "The authorization server cannot be reached. Retry in a moment.");
      }
    },
  };
}
