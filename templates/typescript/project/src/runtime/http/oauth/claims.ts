// What a token's claims mean, whether they came from a JWT or from introspection.
import { clip } from "../../engine/text.js";
import { isObject } from "../../store/json.js";

export type Claims = Record<string, unknown>;

/** The message goes to the client. `mismatch` goes only to the log. */
export class TokenRefused extends Error {
  readonly mismatch?: { expected: string; received: string };

  constructor(message: string, expected?: string, received?: unknown) {
    super(message);
    if (expected) this.mismatch = { expected, received: clip(String(received)) };
  }
}

export interface Audiences {
  /** The server's public URL. */
  resource: string;
  /** MCP_OAUTH_AUDIENCE. */
  others: string[];
}

const audiencesOf = ({ aud }: Claims): unknown[] => [aud ?? []].flat();

function namesResource(claims: Claims, { resource }: Audiences): boolean {
  return audiencesOf(claims).some((aud) => aud === resource || aud === `${resource}/`);
}

export function checkAudience(claims: Claims, audiences: Audiences): void {
  const { resource, others } = audiences;
  // Cognito's access tokens have no `aud`, and name only the client that they were given to.
  const named = claims.aud === undefined ? [claims.client_id] : audiencesOf(claims);
  if (namesResource(claims, audiences) || others.some((other) => named.includes(other))) return;
  const received = claims.aud ?? `no aud, and client_id ${String(claims.client_id)}`;
  throw new TokenRefused(
    "The token is for another audience",
    [resource, ...others].join(),
    received,
  );
}

/** What the token says of its own kind, as Cognito's and Keycloak's do. Undefined if nothing. */
export function saysItGrantsAccess({ token_use: use, typ }: Claims): boolean | undefined {
  if (typeof use === "string") return /^access(_token)?$/i.test(use);
  if (/^(id|refresh|offline|logout)$/i.test(String(typ))) return false;
  return /^bearer$/i.test(String(typ)) || undefined;
}

/**
 * An issuer signs ID tokens with the same keys, and their audience is a client id. That can be
 * just what MCP_OAUTH_AUDIENCE holds. Issuers share no one mark that tells the two kinds apart.
 */
export function isAccessToken(claims: Claims, headerType: unknown, audiences: Audiences): boolean {
  const said = saysItGrantsAccess(claims);
  if (said !== undefined) return said;
  const type = /^(?:application\/)?(.+)\+jwt$/i.exec(String(headerType))?.[1];
  if (type) return type.toLowerCase() === "at";

  // All of Google's JWTs are ID tokens, even those whose `azp` is another client.
  if (claims.at_hash || claims.c_hash || claims.iss === "https://accounts.google.com") return false;
  if (claims.scope !== undefined || claims.scp !== undefined) return true;
  if (claims.nonce !== undefined) return false;
  // A URI, such as api://shop, names an API and not a client.
  const apis = audiences.others.filter((other) => URL.canParse(other));
  if (namesResource(claims, audiences) || apis.some((api) => audiencesOf(claims).includes(api))) {
    return true;
  }
  // What is left is a token without scopes, such as Entra gives to a daemon (`azpacr`).
  // An ID token's audience always holds the client that asked for it.
  const client = claims.azp ?? claims.client_id ?? claims.cid ?? claims.appid;
  return "azpacr" in claims || (client !== undefined && !audiencesOf(claims).includes(client));
}

/** No other claim stands in for it: with `client_id`, all of a client's users would become one. */
export function subjectOf(claims: Claims, name: string): string {
  const id = claimAt(claims, name);
  if ((typeof id === "string" && id) || Number.isSafeInteger(id)) return String(id);
  throw new TokenRefused("The token lacks the claim that MCP_OAUTH_USER_CLAIM names", name, id);
}

/** `moreClaims` is MCP_OAUTH_SCOPE_CLAIMS. */
export function scopesOf(claims: Claims, moreClaims: string[]): string[] {
  const words = (value: unknown): string[] =>
    typeof value === "string" ? (value.match(/\S+/g) ?? []) : [];
  const more = moreClaims.flatMap((name) => {
    const value = claimAt(claims, name);
    // An item of a list stays whole: the group "former admin" does not grant "admin".
    return Array.isArray(value) ? value.filter((item) => typeof item === "string") : words(value);
  });
  return [...[claims.scope ?? claims.scp].flat().flatMap(words), ...more];
}

/** By its whole name, which at Auth0 is a URL, or by a path, as Keycloak's `realm_access.roles`. */
function claimAt(claims: Claims, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return name
    .split(".")
    .reduce<unknown>((value, key) => (isObject(value) ? value[key] : undefined), claims);
}
