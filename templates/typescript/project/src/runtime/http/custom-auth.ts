import { z } from "zod";
import { StartupError } from "../api/errors.js";
import { stackOf } from "../engine/text.js";
import { within } from "../store/time.js";
import { bearerToken, callerWith, unauthorised } from "./auth.js";
import type { Authenticator, AuthParts } from "./auth.js";
import { refuse } from "./replies.js";

const AUTHENTICATE_WITHIN_MS = 10_000;

// Without this check, every caller whose `user` came out undefined would share one user's data.
const identified = z.object({
  user: z.string().min(1),
  scopes: z.array(z.string()).nullish(),
  claims: z.record(z.string(), z.unknown()).optional(),
});

/** MCP_AUTH=custom: `authenticate` of src/server.ts says who is calling. */
export function customAuth({ engine, settings, serverParts }: AuthParts): Authenticator {
  const { authenticate } = engine.server;
  if (!authenticate) {
    throw new StartupError("MCP_AUTH is custom, so src/server.ts must define authenticate().");
  }
  return {
    async identify(request) {
      const read = new Set<string>();
      const credentials = { token: bearerToken(request), headers: watched(request.headers, read) };
      try {
        const verdict = await within(
          AUTHENTICATE_WITHIN_MS,
          Promise.resolve(authenticate(credentials, serverParts)),
        );
        if (!verdict) return unauthorised("Missing or unknown credentials");
        const { user, scopes, claims } = identified.parse(verdict);
        const caller = callerWith(user, { scopes: scopes ?? [], claims }, settings);
        return { ...caller, secretHeaders: [...read] };
      } catch (error) {
        // Database drivers quote a failed query's values, and here those are credentials.
        const secrets = [credentials.token, ...[...read].map((name) => request.headers.get(name))];
        engine.log.error({ error: withoutSecrets(secrets, stackOf(error)) }, "authenticate failed");
        return refuse(503, "Credentials cannot be checked just now. Retry in a moment.");
      }
    },
  };
}

/** A copy of `headers` that adds to `read` the name of each header whose value is looked at. */
function watched(headers: Headers, read: Set<string>): Headers {
  return new Proxy(new Headers(headers), {
    get(copy, member) {
      if (member === "get") {
        return (name: string) => {
          const value = copy.get(name);
          read.add(name);
          return value;
        };
      }
      const value: unknown = Reflect.get(copy, member);
      if (typeof value !== "function") return value;
      return (...args: unknown[]) => {
        // Iterating shows every value.
        if (member !== "has") for (const name of copy.keys()) read.add(name);
        return value.apply(copy, args);
      };
    },
  });
}

const MIN_SECRET_CHARS = 8;

function withoutSecrets(secrets: (string | null | undefined)[], text: string): string {
  let masked = text;
  for (const secret of secrets) {
    if (secret && secret.length >= MIN_SECRET_CHARS) masked = masked.replaceAll(secret, "***");
  }
  return masked;
}
