import { z } from "zod";
import { commaSeparated } from "../engine/read-settings.js";
import { choice, seconds } from "../engine/settings.js";

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1|\[::1\])$/i.test(host);
}

/** https, or plain http that never leaves this machine. */
export function isSecureUrl(url: URL | null): boolean {
  return url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname));
}

/** `name=a b,other=c`, as a map from each name to its words. */
const wordMap = z
  .string()
  .refine(
    (text) => commaSeparated(text).every((item) => /^[^=]+=\s*\S/.test(item)),
    "write name=a b,other=c",
  )
  .transform((text) => {
    const map = new Map<string, string[]>();
    for (const item of commaSeparated(text)) {
      const name = item.slice(0, item.indexOf("=")).trim();
      const words = item.slice(item.indexOf("=") + 1).trim();
      map.set(name, [...(map.get(name) ?? []), ...words.split(/\s+/)]);
    }
    return map;
  })
  .default(new Map());

const MIN_TOKEN_CHARS = 16;

const tokens = z
  .string()
  .transform((text) => commaSeparated(text).map((item) => /^([^:]*[^:\s])\s*:\s*(\S+)$/.exec(item)))
  .refine((pairs) => pairs.every(Boolean), { error: "write user:token,user:token", abort: true })
  .transform((pairs) => pairs.map((pair) => ({ user: pair![1]!, token: pair![2]! })))
  .refine(
    (pairs) => new Set(pairs.map(({ token }) => token)).size === pairs.length,
    "a token is listed twice",
  )
  .default([]);

const webUrl = z.url({ protocol: /^https?$/, error: "must be an http:// or https:// URL" });

/** As a browser spells it in the Origin header. Extensions and desktop apps have their own schemes. */
const origin = z
  .string()
  .refine(
    (text) => /^[a-z][\w+.-]*:\/\/[^*]+$/i.test(text) && URL.parse(text)?.host,
    "write each as scheme://host",
  )
  .transform((text) => new URL(text))
  .transform(({ protocol, host }) => `${protocol}//${host}`);

const hostname = z
  .string()
  .refine(
    (text) => /^[^/*@]+$/.test(text) && URL.canParse(`http://${text}`),
    "write each as a host name, such as shop.internal",
  )
  .transform((text) => new URL(`http://${text}`).hostname);

function listOf<Item>(item: z.ZodType<Item, string>): z.ZodType<Item[], string | undefined> {
  return z.string().transform(commaSeparated).pipe(z.array(item)).default([]);
}

export const scopeList = z
  .string()
  .regex(/^[ !#-[\]-~]*$/, "write scopes, separated by spaces or commas")
  .transform((text): string[] => text.match(/[^\s,]+/g) ?? [])
  .default([]);

export const settings = z
  .object({
    /** 0 takes any free port. */
    PORT: z.coerce.number().int().min(0).max(65_535).default(3000),
    MCP_HOST: z.string().default("127.0.0.1"),
    /** The URL that clients use: the one source for allowed host, OAuth resource and audience. */
    MCP_PUBLIC_URL: webUrl.optional(),
    MCP_AUTH: choice(["token", "oauth", "login", "custom", "none"]),
    MCP_AUTH_TOKENS: tokens,
    /** The scopes of each user of token or login auth: `ann=orders:read orders:write,bo=admin`. */
    MCP_TOKEN_SCOPES: wordMap,
    /** Which scope implies which: `admin=orders:write,orders:write=orders:read`. */
    MCP_SCOPE_IMPLIES: wordMap,
    MCP_OAUTH_ISSUER: webUrl.optional(),
    /** Audiences that are accepted beside the public URL. Without `aud`, a token's `client_id`. */
    MCP_OAUTH_AUDIENCE: listOf(z.string()),
    /** The scopes that a first sign-in asks for. */
    MCP_OAUTH_SCOPES: scopeList,
    /** Claims that grant scopes beside `scope` and `scp`: `roles,realm_access.roles`. */
    MCP_OAUTH_SCOPE_CLAIMS: listOf(z.string()),
    /** The claim that holds the user's id. Changing it makes every user a new one. */
    MCP_OAUTH_USER_CLAIM: z.string().trim().default("sub"),
    /** This server's own client at the issuer, for the introspection of opaque tokens. */
    MCP_OAUTH_CLIENT_ID: z.string().optional(),
    MCP_OAUTH_CLIENT_SECRET: z.string().optional(),
    /** Allows MCP_AUTH=none beyond loopback, as behind a gateway that authenticates. */
    MCP_ALLOW_UNAUTHENTICATED: z.stringbool().default(false),
    /** Web pages that may call this server. CORS is off for all others. */
    MCP_ALLOWED_ORIGINS: listOf(origin),
    /** Host names that are accepted beside the public URL's and loopback. */
    MCP_ALLOWED_HOSTS: listOf(hostname),
    /** How long a client may take to send its request. */
    MCP_RECEIVE_SECONDS: seconds(10, 0.1),
    /** How long after SIGTERM new requests are still taken, while /readyz turns traffic away. */
    MCP_DRAIN_DELAY_SECONDS: seconds(1),
  })
  .superRefine((given, ctx) => {
    const refuse = (name: string, message: string): void =>
      ctx.addIssue({ code: "custom", path: [name], message });
    const hostOf = (url?: string): string => URL.parse(url ?? "")?.hostname ?? "localhost";
    const exposed = ![given.MCP_HOST, hostOf(given.MCP_PUBLIC_URL)].every(isLoopback);

    if (given.MCP_AUTH === "token" && given.MCP_AUTH_TOKENS.length === 0) {
      refuse("MCP_AUTH_TOKENS", "is needed with MCP_AUTH=token: user:token,user:token");
    }
    const short = given.MCP_AUTH_TOKENS.findIndex(({ token }) => token.length < MIN_TOKEN_CHARS);
    if (given.MCP_AUTH === "token" && short >= 0) {
      refuse(
        "MCP_AUTH_TOKENS",
        `token ${short + 1} has under ${MIN_TOKEN_CHARS} characters, and could be guessed. Make one with: openssl rand -hex 24`,
      );
    }
    const reachable = exposed || !given.MCP_ALLOWED_HOSTS.every(isLoopback);
    if (given.MCP_AUTH === "none" && reachable && !given.MCP_ALLOW_UNAUTHENTICATED) {
      refuse(
        "MCP_AUTH",
        "is none, yet others can reach this server. Choose token, oauth, login or custom, or set MCP_ALLOW_UNAUTHENTICATED=true",
      );
    }
    if (given.MCP_AUTH !== "oauth") return;
    const issuer = given.MCP_OAUTH_ISSUER;
    if (!issuer) {
      refuse("MCP_OAUTH_ISSUER", "is needed with MCP_AUTH=oauth: your authorization server's URL");
    } else if (/^http:/i.test(issuer) && !isLoopback(hostOf(issuer))) {
      refuse("MCP_OAUTH_ISSUER", "must use https");
    }
    if (!given.MCP_OAUTH_CLIENT_ID !== !given.MCP_OAUTH_CLIENT_SECRET) {
      refuse("MCP_OAUTH_CLIENT_ID", "and MCP_OAUTH_CLIENT_SECRET go together: set both or neither");
    }
    if (exposed && !given.MCP_PUBLIC_URL) {
      refuse(
        "MCP_PUBLIC_URL",
        "is needed with MCP_AUTH=oauth: tokens must name it as their audience",
      );
    }
  });

export type HttpSettings = z.output<typeof settings>;

declare module "../api/server.js" {
  interface RuntimeSettings extends HttpSettings {}
}

/** MCP_PUBLIC_URL, with /mcp if it names no path; without it, the address that we listen on. */
export function publicUrlOf({ MCP_PUBLIC_URL, MCP_HOST }: HttpSettings, port: number): URL {
  const host = /^(0\.0\.0\.0|::)$/.test(MCP_HOST) ? "127.0.0.1" : MCP_HOST;
  const url = new URL(
    MCP_PUBLIC_URL ?? `http://${host.includes(":") ? `[${host}]` : host}:${port}`,
  );
  return new URL(url.pathname.replace(/\/+$/, "") || "/mcp", url.origin);
}
