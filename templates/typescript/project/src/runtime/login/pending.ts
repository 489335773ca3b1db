// A sign-in between the user's approval and the provider's callback. It has no user yet.
import type { Context } from "hono";
import { generateRandomCodeVerifier, generateRandomNonce } from "oauth4webapi";
import { digest, randomId } from "../store/ids.js";
import { put, Scope } from "../store/scope.js";
import type { AuthorizationRequest } from "./authorization-request.js";
import { dropCookie, readCookie, SIGN_IN_MS, writeCookie } from "./cookies.js";
import { LoginError } from "./errors.js";
import type { Login } from "./login.js";
import type { Attempt } from "./providers/provider.js";

interface Pending {
  request: AuthorizationRequest;
  attempt: Attempt;
  /** The digest of a cookie that only the browser that approved has. */
  browser: string;
}

const pendingRecords = ({ engine }: Login): Scope => new Scope(engine.store, ["login"]);
const keyOf = (state: string): string => `pending:${digest(state)}`;
/** One for each sign-in, so that several can be under way in one browser. */
const cookieOf = (state: string): string => `mcp-state-${digest(state).slice(0, 8)}`;

export function startAgain(): LoginError {
  return new LoginError(
    "invalid_request",
    "This sign-in has expired, is already finished, or was begun in another browser. Start again from your MCP client, with cookies allowed.",
  );
}

export async function beginSignIn(
  login: Login,
  c: Context,
  request: AuthorizationRequest,
): Promise<Attempt> {
  const [state, cookie] = [randomId(), randomId()];
  const attempt = { state, verifier: generateRandomCodeVerifier(), nonce: generateRandomNonce() };
  const pending: Pending = { request, attempt, browser: digest(cookie) };
  const key = keyOf(state);
  await pendingRecords(login).commit(
    [],
    [put(key, await login.keys.encrypt(key, pending), SIGN_IN_MS)],
  );
  writeCookie(login, c, cookieOf(state), cookie);
  return attempt;
}

/** Works once, and only in the browser that approved. */
export async function takeSignIn(login: Login, c: Context, state: string): Promise<Pending> {
  const records = pendingRecords(login);
  const key = keyOf(state);
  const cookie = readCookie(login, c, cookieOf(state)) ?? "";
  const found = await records.get<string>(key);
  const pending = found && (await login.keys.decrypt<Pending>(key, found.value));
  if (!found || pending?.browser !== digest(cookie)) throw startAgain();
  if (!(await records.commit([{ key, version: found.version }], [{ key }]))) throw startAgain();
  dropCookie(login, c, cookieOf(state));
  return pending;
}
