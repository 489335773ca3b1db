// The cookies that tie the steps of a sign-in to one browser.
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { CookieOptions } from "hono/utils/cookie";
import type { Login } from "./login.js";

/** How long a user has for the consent page, and then again for the provider's pages. */
export const SIGN_IN_MS = 10 * 60_000;

function optionsOf({ issuer }: Login): CookieOptions {
  const always: CookieOptions = { httpOnly: true, sameSite: "Lax", maxAge: SIGN_IN_MS / 1000 };
  // The prefix `__Host-` keeps other subdomains from setting the cookie. Plain HTTP is allowed only
  // on loopback, where Safari would drop a secure cookie.
  return issuer.startsWith("https:") ? { ...always, prefix: "host", secure: true } : always;
}

export function readCookie(login: Login, c: Context, name: string): string | undefined {
  return getCookie(c, name, optionsOf(login).prefix);
}

export function writeCookie(login: Login, c: Context, name: string, value: string): void {
  setCookie(c, name, value, optionsOf(login));
}

export function dropCookie(login: Login, c: Context, name: string): void {
  deleteCookie(c, name, optionsOf(login));
}
