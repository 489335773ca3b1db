import { Hono, type Context, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { Refusal } from "../engine/refusal.js";
import { stackOf } from "../engine/text.js";
import type { Connection } from "../http/auth.js";
import { IssuerUnavailable } from "../http/oauth/discovery.js";
import { digest } from "../store/ids.js";
import { StoreUnavailable } from "../store/store.js";
import { finishSignIn } from "./callback.js";
import { AUTH_METHODS, GRANT_TYPES, register } from "./clients/registration.js";
import { askForConsent, takeDecision } from "./consent.js";
import { LoginError } from "./errors.js";
import type { Login } from "./login.js";
import { problemPage } from "./pages.js";
import { issueTokens, revokeToken } from "./token-endpoint.js";

const METADATA = "/.well-known/oauth-authorization-server";
const MAX_BODY_BYTES = 32_768;
/** All the visitors behind one proxy together may do this many times as much as one. */
const CEILING_FACTOR = 10;

type Env = { Bindings: Connection };

/** RFC 8414. */
function metadataOf({ issuer }: Login): object {
  return {
    issuer,
    authorization_endpoint: `${issuer}/login/authorize`,
    token_endpoint: `${issuer}/login/token`,
    registration_endpoint: `${issuer}/login/register`,
    revocation_endpoint: `${issuer}/login/revoke`,
    response_types_supported: ["code"],
    response_modes_supported: ["query"],
    grant_types_supported: GRANT_TYPES,
    token_endpoint_auth_methods_supported: AUTH_METHODS,
    revocation_endpoint_auth_methods_supported: AUTH_METHODS,
    code_challenge_methods_supported: ["S256"],
    authorization_response_iss_parameter_supported: true,
    client_id_metadata_document_supported: true,
  };
}

export function addRoutes(login: Login, app: Hono<Env>): void {
  // A proxy may pass a request on with the public URL's prefix or without it.
  const prefix = new URL(login.issuer).pathname.replace(/\/$/, "");
  for (const each of new Set(["", prefix])) {
    app.get(METADATA + each, (c) => c.json(metadataOf(login)));
    app.route(`${each}/login`, browserRoutes(login));
    app.route(`${each}/login`, clientRoutes(login));
  }
}

const noStore: MiddlewareHandler = (c, next) => {
  c.header("cache-control", "no-store");
  return next();
};

const smallBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError() {
    throw new LoginError("invalid_request", `The request is over ${MAX_BODY_BYTES} bytes.`);
  },
});

/**
 * For the steps that let a stranger make the server fetch a document or store a record. Behind a
 * proxy everyone has its address, so each is counted by the one that it adds to X-Forwarded-For.
 * Without a proxy that header can be forged, so the connection's address has a ceiling too.
 */
function rateLimit({ engine: { rateLimiter, settings } }: Login): MiddlewareHandler<Env> {
  return (c, next) => {
    if (settings.MCP_RATE_LIMIT === 0) return next();
    const limit = settings.MCP_RATE_LIMIT + 20;
    const counter = `sign-ins of ${c.env.address}`;
    const visitor = c.req.header("x-forwarded-for")?.split(",").at(-1)?.trim() ?? "";
    // Two letters of the digest make 4,096 counters at most, however many addresses are forged.
    rateLimiter.spendHere(`${counter} for ${digest(visitor).slice(0, 2)}`, limit);
    rateLimiter.spendHere(counter, limit * CEILING_FACTOR);
    return next();
  };
}

function browserRoutes(login: Login): Hono<Env> {
  const limited = rateLimit(login);
  return new Hono<Env>()
    .get("/authorize", noStore, limited, (c) => askForConsent(login, c))
    .post("/consent", noStore, limited, smallBody, (c) => takeDecision(login, c))
    .get("/callback", noStore, (c) => finishSignIn(login, c))
    .onError((error, c) => {
      const { status, problem } = explain(login, c, error);
      return problemPage(c, status, { title: "This sign-in cannot go on", text: problem.message });
    });
}

function clientRoutes(login: Login): Hono<Env> {
  return new Hono<Env>()
    .post("/register", noStore, smallBody, async (c) =>
      c.json(await register(login, await c.req.json().catch(() => undefined)), 201),
    )
    .post("/token", noStore, smallBody, async (c) => c.json(await issueTokens(login, c.req.raw)))
    .post("/revoke", noStore, smallBody, async (c) => c.json(await revokeToken(login, c.req.raw)))
    .onError((error, c) => {
      const { status, problem } = explain(login, c, error);
      if (problem.code !== "invalid_client") return c.json(problem.toJSON(), status);
      return c.json(problem.toJSON(), 401, { "www-authenticate": 'Basic realm="login"' });
    });
}

/** An outage must never look like `invalid_grant`, which makes a client drop its tokens. */
function explain(
  { engine: { log } }: Login,
  c: Context,
  error: Error,
): { status: 400 | 429 | 500 | 503; problem: LoginError } {
  if (error instanceof LoginError) {
    log.info({ path: c.req.path, reason: error.message }, "sign-in request refused");
    return { status: 400, problem: error };
  }
  if (error instanceof Refusal) {
    c.header("retry-after", String(error.retryAfterSeconds));
    return { status: 429, problem: new LoginError("temporarily_unavailable", error.message) };
  }
  log.error({ path: c.req.path, error: stackOf(error) }, "sign-in request failed");
  if (error instanceof StoreUnavailable || error instanceof IssuerUnavailable) {
    const message = "The server cannot reach its store or its provider. Try again in a moment.";
    return { status: 503, problem: new LoginError("temporarily_unavailable", message) };
  }
  return {
    status: 500,
    problem: new LoginError("server_error", "The server's log has the reason."),
  };
}
