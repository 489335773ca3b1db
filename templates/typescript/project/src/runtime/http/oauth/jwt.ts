import { createRemoteJWKSet, errors, jwtVerify, type JWTVerifyGetKey } from "jose";
import {
  checkAudience,
  isAccessToken,
  TokenRefused,
  type Audiences,
  type Claims,
} from "./claims.js";
import { IssuerUnavailable, secureEndpoint, TIMEOUT_MS, type IssuerMetadata } from "./discovery.js";

/** Public-key algorithms only: with a shared secret, whoever can verify can also sign. */
const ALGORITHMS = ["RS", "PS", "ES"]
  .flatMap((family) => [256, 384, 512].map((bits) => family + bits))
  .concat("EdDSA", "Ed25519");
const CLOCK_TOLERANCE_SECONDS = 5;
/** A token with an unknown key makes us fetch the keys again, at most this often. */
const REFETCH_MS = 1000;

/** Checks one form of token. Both methods throw IssuerUnavailable if the issuer is at fault. */
export interface TokenReader {
  /** The claims of a live access token for this server. Otherwise it throws TokenRefused. */
  read(token: string): Promise<Claims>;
  ready(): Promise<void>;
}

export const isJwt = (token: string): boolean => /^eyJ[\w-]+\.[\w-]+\.[\w-]*$/.test(token);

export function jwtReader(metadata: IssuerMetadata, audiences: Audiences): TokenReader {
  const url = secureEndpoint(metadata, "jwks_uri");
  const keys = createRemoteJWKSet(url, {
    timeoutDuration: TIMEOUT_MS,
    cooldownDuration: REFETCH_MS,
  });
  const noKeys = (cause: Error): Error =>
    new IssuerUnavailable(`No keys from ${url.href}: ${cause.message}.`);

  const keyFor: JWTVerifyGetKey = (header, token) =>
    keys(header, token).catch((cause: Error) => {
      const isBadToken =
        cause instanceof errors.JWKSNoMatchingKey ||
        cause instanceof errors.JWKSMultipleMatchingKeys;
      throw isBadToken ? cause : noKeys(cause);
    });

  return {
    async read(token) {
      const { payload, protectedHeader } = await jwtVerify(token, keyFor, {
        algorithms: ALGORITHMS,
        requiredClaims: ["exp", "iss"],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      }).catch((error: unknown) => {
        if (error instanceof IssuerUnavailable) throw error;
        const isExplained = error instanceof errors.JOSEError;
        throw new TokenRefused(isExplained ? error.message.slice(0, 200) : "Invalid token");
      });
      checkAudience(payload, audiences);
      if (isAccessToken(payload, protectedHeader.typ, audiences)) return payload;
      throw new TokenRefused("This is not an access token. An ID token cannot stand in for one");
    },
    async ready() {
      if (keys.fresh) return;
      await keys.reload().catch((cause: Error) => Promise.reject(noKeys(cause)));
    },
  };
}
