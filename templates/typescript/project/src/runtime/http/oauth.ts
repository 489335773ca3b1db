import { getOAuthProtectedResourceMetadataUrl } from "@modelcontextprotocol/server";
import { createRemoteJWKSet, decodeJwt, errors, jwtVerify, type JWTVerifyGetKey } from "jose";
import { z } from "zod";
import type { Caller } from "../engine/client.js";
import type { Engine } from "../engine/engine.js";
import { clip, stackOf } from "../engine/text.js";
import { bearerToken, callerWith, unauthorised, type Authenticator } from "./auth.js";
import { refuse } from "./replies.js";
import type { HttpSettings } from "./settings.js";

/** Public-key algorithms only: with a shared secret, whoever can verify can also sign. */
const ALGORITHMS = ["RS", "PS", "ES"]
  .flatMap((family) => [256, 384, 512].map((bits) => family + bits))
  .concat("EdDSA", "Ed25519");
const TIMEOUT_MS = 3000;
const CLOCK_TOLERANCE_SECONDS = 5;
/** A token with an unknown key makes us fetch the keys again, at most this often. */
const REFETCH_MS = 1000;

class IssuerUnavailable extends Error {}

interface Issuer {
  id: string;
  keys: JWTVerifyGetKey;
}

/** This server as an OAuth resource server, for JWT access tokens from one issuer. */
export function oauth(engine: Engine, settings: HttpSettings, publicUrl: URL): Authenticator {
  const configured = settings.MCP_OAUTH_ISSUER!;
  const resource = publicUrl.href;
  const metadataUrl = getOAuthProtectedResourceMetadataUrl(publicUrl);
  const scopes = settings.MCP_OAUTH_SCOPES;
  let discovery: Promise<Issuer> | undefined;

  async function verify(token: string): Promise<Caller> {
    decodeJwt(token); // what is no JWT is refused without asking the issuer
    const issuer = await (discovery ??= discover(configured).catch((cause: unknown) => {
      discovery = undefined;
      throw new IssuerUnavailable("Discovery failed.", { cause });
    }));
    const { payload } = await jwtVerify(token, issuer.keys, {
      algorithms: ALGORITHMS,
      issuer: issuer.id,
      audience: [resource, `${resource}/`],
      requiredClaims: ["exp"],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    });
    const { sub } = payload;
    if (typeof sub !== "string" || !sub) throw new errors.JWTInvalid('no "sub" claim');
    const granted = [payload.scope ?? payload.scp ?? []]
      .flat()
      .flatMap((each) => String(each).match(/\S+/g) ?? []);
    return callerWith(
      `${issuer.id}#${sub}`,
      { subject: sub, scopes: granted, claims: payload },
      settings,
    );
  }

  return {
    metadata: {
      url: metadataUrl,
      document: {
        resource,
        resource_name: engine.info.name,
        authorization_servers: [configured],
        bearer_methods_supported: ["header"],
        scopes_supported: scopes.length > 0 ? scopes : undefined,
      },
    },
    async identify(request) {
      const token = bearerToken(request);
      if (!token) return unauthorised("Missing token", metadataUrl, scopes);
      try {
        return await verify(token);
      } catch (error) {
        if (error instanceof IssuerUnavailable) {
          // A 401 would send the user to sign in again, at the very server that is down.
          engine.log.error({ issuer: configured, error: stackOf(error) }, "issuer unavailable");
          return refuse(503, "The authorization server cannot be reached. Retry in a moment.");
        }
        const reason =
          error instanceof errors.JOSEError ? error.message.slice(0, 200) : "Invalid token";
        const wrongAudience =
          error instanceof errors.JWTClaimValidationFailed && error.claim === "aud";
        const audiences = wrongAudience && {
          expected: resource,
          received: clip(String(error.payload.aud)),
        };
        engine.log.warn({ reason, ...audiences }, "token refused");
        return unauthorised(reason, metadataUrl, scopes);
      }
    },
  };
}

const issuerMetadata = z.object({ issuer: z.string(), jwks_uri: z.url() });

/** Tries RFC 8414 and then OpenID Connect, in the order that the MCP specification gives. */
async function discover(configured: string): Promise<Issuer> {
  const bare = (url: string): string => url.replace(/\/$/, "");
  const { origin, pathname } = new URL(configured);
  const places = new Set([
    `${origin}/.well-known/oauth-authorization-server${bare(pathname)}`,
    `${origin}/.well-known/openid-configuration${bare(pathname)}`,
    `${bare(configured)}/.well-known/openid-configuration`,
  ]);
  for (const place of places) {
    const response = await fetch(place, {
      signal: AbortSignal.timeout(TIMEOUT_MS),
      redirect: "manual",
    });
    const found = issuerMetadata.safeParse(await response.json().catch(() => {})).data;
    if (!found) continue;
    if (bare(found.issuer) !== bare(configured))
      throw new Error(`${place} names the issuer ${found.issuer}.`);
    return { id: found.issuer, keys: keysAt(new URL(found.jwks_uri)) };
  }
  throw new Error(`No metadata with a jwks_uri at ${[...places].join(" or ")}.`);
}

function keysAt(url: URL): JWTVerifyGetKey {
  const keys = createRemoteJWKSet(url, {
    timeoutDuration: TIMEOUT_MS,
    cooldownDuration: REFETCH_MS,
  });
  return (header, token) =>
    keys(header, token).catch((cause: unknown) => {
      const badToken =
        cause instanceof errors.JWKSNoMatchingKey ||
        cause instanceof errors.JWKSMultipleMatchingKeys;
      throw badToken ? cause : new IssuerUnavailable(`No keys from ${url.href}.`, { cause });
    });
}
