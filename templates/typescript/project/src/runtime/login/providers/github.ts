// GitHub speaks OAuth but not OpenID Connect, so its API says who the user is.
import { z } from "zod";
import { domainOf, PROVIDER_TIMEOUT_MS, type Dialect } from "./provider.js";

const user = z.object({ id: z.number(), login: z.string() });
const addresses = z.array(
  z.object({ email: z.string(), verified: z.boolean(), primary: z.boolean() }),
);

async function ask<Answer>(path: string, token: string, shape: z.ZodType<Answer>): Promise<Answer> {
  const response = await fetch(`https://api.github.com${path}`, {
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/vnd.github+json",
      "user-agent": "mcp-server",
    },
    redirect: "manual",
    signal: AbortSignal.timeout(PROVIDER_TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`GitHub's ${path} answered HTTP ${response.status}.`);
  return shape.parse(await response.json());
}

export const github: Dialect = {
  server: {
    issuer: "https://github.com/login/oauth",
    authorization_endpoint: "https://github.com/login/oauth/authorize",
    token_endpoint: "https://github.com/login/oauth/access_token",
    token_endpoint_auth_methods_supported: ["client_secret_post"],
  },
  scopes: ["user:email"],
  async identify({ access_token: token }) {
    const [{ id, login }, all] = await Promise.all([
      ask("/user", token, user),
      ask("/user/emails?per_page=100", token, addresses),
    ]);
    const emails = all
      .filter(({ verified }) => verified)
      .sort((a, b) => Number(b.primary) - Number(a.primary))
      .map(({ email }) => email);
    return { subject: String(id), name: login, emails, domains: emails.map(domainOf) };
  },
};
