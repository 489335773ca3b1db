// Each user has one set of the provider's tokens, encrypted, for all of their clients.
import { MidwayError } from "../api/errors.js";
import { put } from "../store/scope.js";
import { StoreUnavailable, type Write } from "../store/store.js";
import { sleep } from "../store/time.js";
import { GRANT_MS, signOut } from "./grants.js";
import { recordsOf, type Login } from "./login.js";
import { PROVIDER_TIMEOUT_MS, ProviderRefusal, reasonOf } from "./providers/provider.js";
import type { ProviderTokens } from "./providers/provider.js";

const TOKENS = "provider-tokens";
/** Held by the one request that refreshes. A provider's refresh token may work only once. */
const LEASE = "provider-lease";
const LEASE_MS = 2 * PROVIDER_TIMEOUT_MS;
const POLL_MS = 100;
/** A token is refreshed this long before it expires, so that a tool has time to use it. */
const MARGIN_MS = 60_000;
const SAVE_ATTEMPTS = 3;

interface Saved extends ProviderTokens {
  refreshAt?: number;
}

async function writeOf(login: Login, user: string, tokens: ProviderTokens): Promise<Write> {
  const { expiresAt } = tokens;
  const refreshAt = expiresAt && expiresAt - Math.min(MARGIN_MS, (expiresAt - Date.now()) / 2);
  const saved: Saved = { ...tokens, refreshAt };
  return put(TOKENS, await login.keys.encrypt(user, saved), GRANT_MS);
}

export async function saveProviderTokens(
  login: Login,
  user: string,
  tokens: ProviderTokens,
): Promise<void> {
  await recordsOf(login, user).commit([], [await writeOf(login, user, tokens)]);
}

/** `ctx.providerToken()`. */
export async function providerToken(login: Login, user: string): Promise<string> {
  const records = recordsOf(login, user);
  const { name } = login.provider;
  const deadline = Date.now() + LEASE_MS + PROVIDER_TIMEOUT_MS;
  let hasFailed = false;
  for (;;) {
    const found = await records.get<string>(TOKENS);
    const saved = found && (await login.keys.decrypt<Saved>(user, found.value));
    const now = Date.now();
    const isLive = saved !== undefined && now < (saved.expiresAt ?? Infinity);
    const isDue = now >= (saved?.refreshAt ?? Infinity);
    if (isLive && (!isDue || !saved.refreshToken || hasFailed)) return saved.accessToken;

    if (!found || !saved?.refreshToken) {
      await signOut(records);
      throw new MidwayError(`The user's sign-in at ${name} has ended. Ask them to sign in again.`);
    }
    if (hasFailed || now > deadline) {
      throw new MidwayError(`${name} did not renew the user's sign-in. Try again in a moment.`);
    }
    const checks = [{ key: LEASE }, { key: TOKENS, version: found.version }];
    if (await records.commit(checks, [put(LEASE, {}, LEASE_MS)])) {
      hasFailed = !(await renew(login, user, saved.refreshToken, found.version));
    } else {
      await sleep(POLL_MS);
    }
  }
}

/** Refreshes under the lease, and then frees it. False if the provider gave no verdict. */
async function renew(
  login: Login,
  user: string,
  refreshToken: string,
  version: string,
): Promise<boolean> {
  const records = recordsOf(login, user);
  let write: Write | undefined;
  try {
    write = await writeOf(login, user, await login.provider.refresh(refreshToken));
  } catch (error) {
    login.engine.log.warn({ user, reason: reasonOf(error) }, "provider token not refreshed");
    const code = error instanceof ProviderRefusal && error.code;
    if (code === "invalid_grant" || code === "bad_refresh_token") write = { key: TOKENS };
  }
  // The old refresh token may be spent, so the new one must outlast a hiccup of the store.
  for (let attempt = 1; ; attempt++) {
    try {
      // The check fails if the user has signed in again meanwhile. Those tokens are newer.
      if (write) await records.commit([{ key: TOKENS, version }], [write]);
      await records.commit([], [{ key: LEASE }]);
      return write !== undefined;
    } catch (error) {
      if (!(error instanceof StoreUnavailable) || attempt === SAVE_ATTEMPTS) throw error;
      await sleep(attempt * 500);
    }
  }
}
