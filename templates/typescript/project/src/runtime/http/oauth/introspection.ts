// Opaque tokens, which only their issuer can read (RFC 7662).
import { digest } from "../../store/ids.js";
import { ExpiringCache } from "./cache.js";
import {
  checkAudience,
  saysItGrantsAccess,
  TokenRefused,
  type Audiences,
  type Claims,
} from "./claims.js";
import { askIssuer, IssuerUnavailable, secureEndpoint, type IssuerMetadata } from "./discovery.js";
import type { TokenReader } from "./jwt.js";

/** A revoked token may go on working for this long. */
const CACHE_MS = 30_000;
const CACHE_ENTRIES = 10_000;

export function introspectionReader(
  metadata: IssuerMetadata,
  audiences: Audiences,
  clientId: string,
  clientSecret: string,
): TokenReader {
  const url = secureEndpoint(metadata, "introspection_endpoint");
  const authorization = `Basic ${btoa([clientId, clientSecret].map(encodeURIComponent).join(":"))}`;
  const answers = new ExpiringCache<Claims>(CACHE_ENTRIES);

  async function introspect(token: string): Promise<Claims> {
    const key = digest(token);
    const cached = answers.get(key);
    if (cached) return cached;
    const { status, json } = await askIssuer(url, {
      method: "POST",
      headers: { authorization, accept: "application/json" },
      body: new URLSearchParams({ token, token_type_hint: "access_token" }),
    });
    if (status !== 200 || typeof json?.active !== "boolean") {
      const hint = status < 500 ? " Check MCP_OAUTH_CLIENT_ID and MCP_OAUTH_CLIENT_SECRET." : "";
      throw new IssuerUnavailable(`${url.href} gave no verdict (HTTP ${status}).${hint}`);
    }
    answers.set(key, json, CACHE_MS);
    return json;
  }

  return {
    async read(token) {
      const claims = await introspect(token);
      const hasExpired = typeof claims.exp === "number" && claims.exp * 1000 <= Date.now();
      if (!claims.active || hasExpired) throw new TokenRefused("The token is unknown or expired");
      checkAudience(claims, audiences);
      if (!grantsAccess(claims)) throw new TokenRefused("This is not a bearer access token");
      return claims;
    },
    // Any verdict shows that the issuer takes our credentials.
    ready: async () => void (await introspect("readiness-probe")),
  };
}

/** Issuers call refresh tokens active too. Those have another type, or none and no audience. */
function grantsAccess(claims: Claims): boolean {
  const { token_type: type, aud } = claims;
  const byType =
    type === undefined ? aud !== undefined : /^(bearer|access_token)$/i.test(`${type}`);
  return saysItGrantsAccess(claims) ?? byType;
}
