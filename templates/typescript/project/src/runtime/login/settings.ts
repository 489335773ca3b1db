import { z } from "zod";
import { StartupError } from "../api/errors.js";
import { readSettings } from "../engine/read-settings.js";
import type { AuthParts } from "../http/auth.js";
import { isLoopback, isSecureUrl, scopeList } from "../http/settings.js";

export const GOOGLE = "https://accounts.google.com";
export const GITHUB = "https://github.com";

/** As a URL without a last slash. It is the first half of every user's name. */
const provider = z
  .string()
  .trim()
  .transform((text) => ({ github: GITHUB, google: GOOGLE })[text.toLowerCase()] ?? text)
  .refine((text) => isSecureUrl(URL.parse(text)), "write github, google, or an issuer's https URL")
  .transform((text) => text.replace(/\/(\.well-known\/openid-configuration)?$/, ""));

const allowList = z
  .string()
  .transform((text): string[] => text.match(/[^\s,]+/g) ?? [])
  .refine(
    (entries) => entries.length > 0 && entries.every((entry) => !/.\*|\*./.test(entry)),
    "write addresses, @domain, user ids or *, separated by commas. A whole domain is @example.com, with no *",
  );

export const schema = z
  .object({
    MCP_LOGIN_PROVIDER: provider,
    /** The app that you registered at the provider. */
    MCP_LOGIN_CLIENT_ID: z.string().trim(),
    MCP_LOGIN_CLIENT_SECRET: z.string().trim(),
    /** Who may sign in: verified addresses, `@domain`, the provider's user ids, or `*`. */
    MCP_LOGIN_ALLOW: allowList,
    /** More scopes to ask the provider for, so that `ctx.providerToken()` can use its API. */
    MCP_LOGIN_SCOPES: scopeList,
    /** The same on every replica. Changing it signs everyone out. */
    MCP_SECRET: z.string().min(32, "needs 32 characters. Make one with: openssl rand -hex 32"),
  })
  .refine(
    (given) =>
      given.MCP_LOGIN_PROVIDER !== GITHUB ||
      given.MCP_LOGIN_ALLOW.every((entry) => /^(\*|(.*#)?\d+|.*@.+\..+)$/.test(entry)),
    {
      path: ["MCP_LOGIN_ALLOW"],
      error:
        "cannot hold GitHub names, which can pass to someone else. Use the id that https://api.github.com/users/NAME shows",
    },
  );

export type LoginSettings = z.output<typeof schema>;

export function loginSettings({ env, settings, publicUrl }: AuthParts): LoginSettings {
  const isUnknown = !settings.MCP_PUBLIC_URL && !isLoopback(settings.MCP_HOST);
  if (isUnknown || !isSecureUrl(publicUrl)) {
    throw new StartupError(
      "With MCP_AUTH=login, set MCP_PUBLIC_URL to the https URL that clients use. Plain http works only on loopback.",
    );
  }
  return readSettings([schema], env)[0];
}
