// A grant is one user's approval of one client. Its code and its tokens are signed pointers to its
// record, so deleting that record ends them all, on every replica.
import { digest, randomId } from "../store/ids.js";
import { put, type Scope } from "../store/scope.js";
import { isAllowed } from "./allow-list.js";
import type { AuthorizationRequest } from "./authorization-request.js";
import { LoginError } from "./errors.js";
import type { Purpose } from "./keys.js";
import { recordsOf, userOf, type Login } from "./login.js";
import type { Identity } from "./providers/provider.js";

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
const CODE_MS = 2 * MINUTE_MS;
const ACCESS_TOKEN_MS = 60 * MINUTE_MS;
/** For this long, a refresh may be repeated even if its reply arrived, as by a second window. */
const RETRY_MS = 10 * MINUTE_MS;
/** A grant ends when it has not been refreshed for this long. */
const IDLE_MS = 30 * DAY_MS;
/** After this, the provider has to vouch for the user again. */
export const GRANT_MS = 90 * DAY_MS;

interface Grant {
  identity: Identity;
  /** The digest of the client's id. */
  client: string;
  redirectUri: string;
  codeChallenge: string;
  /** 0 until the code is used, and then the number of the newest refresh token. */
  generation: number;
  /** When that generation was issued. */
  issuedAt: number;
  /** Whether its access token has been used, which proves that the reply with it arrived. */
  isReceived?: boolean;
  endsAt: number;
}

/** The claims of a code or a token. */
interface Pointer {
  sub: string;
  grant: string;
  generation: number;
}

interface FoundGrant {
  pointer: Pointer;
  grant: Grant;
  records: Scope;
  key: string;
  version: string;
}

const invalidGrant = (message: string): LoginError => new LoginError("invalid_grant", message);

/** Gives the authorization code. */
export async function createGrant(
  login: Login,
  identity: Identity,
  { client, redirectUri, codeChallenge }: AuthorizationRequest,
): Promise<string> {
  const issuedAt = Date.now();
  const endsAt = issuedAt + GRANT_MS;
  const grant: Grant = {
    identity,
    client,
    redirectUri,
    codeChallenge,
    generation: 0,
    issuedAt,
    endsAt,
  };
  const pointer: Pointer = { sub: identity.subject, grant: randomId(), generation: 0 };
  const records = recordsOf(login, userOf(login.settings, pointer.sub));
  await records.commit([], [put(`grant:${pointer.grant}`, grant, CODE_MS)]);
  return login.keys.sign("code", pointer, issuedAt + CODE_MS);
}

async function find(
  login: Login,
  purpose: Purpose,
  token: string,
): Promise<FoundGrant | undefined> {
  const pointer = await login.keys.verify<Pointer>(purpose, token);
  if (!pointer) return undefined;
  const records = recordsOf(login, userOf(login.settings, pointer.sub));
  const key = `grant:${pointer.grant}`;
  const found = await records.get<Grant>(key);
  return found && { pointer, grant: found.value, records, key, version: found.version };
}

/** Whose access token this is, if it is still good. */
export async function holderOf(login: Login, accessToken: string): Promise<Identity | undefined> {
  const found = await find(login, "at", accessToken);
  if (!found || !isAllowed(login.settings, found.grant.identity)) return undefined;
  const { pointer, grant } = found;
  if (pointer.generation === grant.generation && !grant.isReceived) {
    await replace(found, { ...grant, isReceived: true });
  }
  return grant.identity;
}

/** False if another request changed the grant first. */
function replace({ records, key, version }: FoundGrant, next: Grant): Promise<boolean> {
  const ttlMs = Math.min(next.issuedAt + IDLE_MS, next.endsAt) - Date.now();
  return records.commit([{ key, version }], [put(key, next, Math.max(1, ttlMs))]);
}

async function findForClient(
  login: Login,
  purpose: "code" | "refresh",
  token: string,
  clientId: string,
): Promise<FoundGrant> {
  const found = await find(login, purpose, token);
  if (found?.grant.client !== digest(clientId)) {
    throw invalidGrant("It is unknown, expired or revoked, or belongs to another client.");
  }
  if (!isAllowed(login.settings, found.grant.identity)) {
    throw invalidGrant("This user may no longer use the server.");
  }
  return found;
}

export async function redeemCode(
  login: Login,
  clientId: string,
  given: { code: string; verifier: string; redirectUri?: string },
): Promise<object> {
  for (;;) {
    const found = await findForClient(login, "code", given.code, clientId);
    const { codeChallenge, redirectUri, generation } = found.grant;
    if (!/^[\w.~-]{43,128}$/.test(given.verifier) || digest(given.verifier) !== codeChallenge) {
      throw invalidGrant("The code_verifier does not match the code_challenge.");
    }
    if ((given.redirectUri ?? redirectUri) !== redirectUri) {
      throw invalidGrant("The redirect_uri is not that of the authorization request.");
    }
    if (generation > 0) return endAsStolen(login, found, "code");
    const tokens = await rotate(login, found);
    if (tokens) return tokens;
  }
}

export async function refresh(login: Login, clientId: string, token: string): Promise<object> {
  for (;;) {
    const found = await findForClient(login, "refresh", token, clientId);
    const { pointer, grant } = found;
    const behind = grant.generation - pointer.generation;
    const isRetry = behind === 1 && Date.now() < grant.issuedAt + RETRY_MS;
    if (isRetry) return tokensOf(login, pointer.grant, grant);
    // A client that lost the reply may be offline for days before it asks again.
    const wasLost = behind === 1 && !grant.isReceived;
    if (behind > 0 && !wasLost) return endAsStolen(login, found, "refresh token");
    const tokens = await rotate(login, found);
    if (tokens) return tokens;
  }
}

/** Issues the next generation. Undefined if another request changed the grant first. */
async function rotate(login: Login, found: FoundGrant): Promise<object | undefined> {
  const { pointer, grant } = found;
  const generation = pointer.generation + 1;
  const next: Grant = { ...grant, generation, issuedAt: Date.now(), isReceived: false };
  if (next.issuedAt >= grant.endsAt) throw invalidGrant("The sign-in has expired.");
  return (await replace(found, next)) ? tokensOf(login, pointer.grant, next) : undefined;
}

/** The tokens follow from the record alone, so a retry gets the same ones, and none is stored. */
async function tokensOf(login: Login, id: string, grant: Grant): Promise<object> {
  const pointer: Pointer = { sub: grant.identity.subject, grant: id, generation: grant.generation };
  const expiresAt = Math.min(grant.issuedAt + ACCESS_TOKEN_MS, grant.endsAt);
  return {
    access_token: await login.keys.sign("at", pointer, expiresAt),
    token_type: "Bearer",
    expires_in: Math.round((expiresAt - Date.now()) / 1000),
    refresh_token: await login.keys.sign("refresh", pointer, grant.endsAt),
    scope: login.scopesOf(pointer.sub).join(" ") || undefined,
  };
}

/** Two parties hold the same secret, and nobody can tell which of them is the thief. */
async function endAsStolen(login: Login, found: FoundGrant, what: string): Promise<never> {
  await found.records.commit([], [{ key: found.key }]);
  const user = userOf(login.settings, found.pointer.sub);
  login.engine.log.warn({ user }, `A ${what} was used twice, so its client is signed out.`);
  throw invalidGrant(`This ${what} was already used. Sign in again.`);
}

/** RFC 7009: either of a grant's tokens ends it, and an unknown token is no error. */
export async function revoke(login: Login, clientId: string, token: string): Promise<void> {
  const found = (await find(login, "refresh", token)) ?? (await find(login, "at", token));
  if (found?.grant.client !== digest(clientId)) return;
  await found.records.commit([], [{ key: found.key }]);
}

/** Ends all of a user's grants. Each client then gets a 401, and starts a new sign-in. */
export async function signOut(records: Scope): Promise<void> {
  for (;;) {
    const grants = await records.store.list(records.id, "grant:", "", 100);
    if (grants.length === 0) return;
    const deletions = grants.map(({ key }) => ({ key }));
    await records.commit([], deletions);
  }
}
