import { userOf } from "./login.js";
import type { Identity } from "./providers/provider.js";
import type { LoginSettings } from "./settings.js";

/** Only A to Z: `toLowerCase` would also turn the Kelvin sign into the letter k. */
const lower = (text: string): string => text.replace(/[A-Z]+/g, (run) => run.toLowerCase());

/** Asked at sign-in and at every request, so that removal from MCP_LOGIN_ALLOW ends access. */
export function isAllowed(settings: LoginSettings, identity: Identity): boolean {
  const { subject, emails, domains } = identity;
  return settings.MCP_LOGIN_ALLOW.some((entry) => {
    if (entry === "*" || entry === userOf(settings, subject)) return true;
    // An id that merely looks like an address must not pass for a verified one.
    if (!entry.includes("@")) return entry === subject;
    const verified = entry.startsWith("@") ? domains.map((domain) => `@${domain}`) : emails;
    return verified.map(lower).includes(lower(entry));
  });
}
