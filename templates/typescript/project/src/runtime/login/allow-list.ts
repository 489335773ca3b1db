import { userOf } from "./login.js";
import { domainOf, type Identity } from "./providers/provider.js";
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

/** For the log: what keeps a user out whom the list may seem to name. */
export function whyRefused(settings: LoginSettings, { emails, domains }: Identity): string {
  if (emails.length === 0) return "The provider verified no address, so only their id can match.";
  const entries = settings.MCP_LOGIN_ALLOW.map(lower);
  const bare = domains.map(lower).find((domain) => entries.includes(domain));
  if (bare) return `The entry ${bare} is read as a user id. For the domain, write @${bare}.`;
  const unproven = emails
    .map((email) => lower(domainOf(email)))
    .find((domain) => entries.includes(`@${domain}`));
  if (unproven) {
    return `Their address is at ${unproven}, but that domain does not manage their account.`;
  }
  return "No entry matches their id or a verified address.";
}
