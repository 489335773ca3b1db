// Signs in to a project with --auth login before it has a provider, so that its real steps run.
import { createHash, randomBytes } from "node:crypto";
import { createServer } from "node:http";
import { asObject, tryParse } from "../core/json.js";
import { listenOnLoopback } from "../system/port.js";
import { quote } from "./text.js";

const user = "mcp-gen";
const redirectUri = "http://127.0.0.1/callback";
const random = (): string => randomBytes(32).toString("base64url");
const encode = (value: object): string => Buffer.from(JSON.stringify(value)).toString("base64url");

export interface ThrowawayProvider {
  /** The settings that make a server use it. */
  env: Record<string, string>;
  close(): void;
}

/** An OpenID Connect provider on loopback that lets its one user in without a question. */
export async function startProvider(): Promise<ThrowawayProvider> {
  const server = createServer();
  const issuer = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  let nonce: string | null = null;

  function tokens(): object {
    const iat = Math.floor(Date.now() / 1000);
    const claims = { iss: issuer, aud: user, sub: user, nonce, iat, exp: iat + 600 };
    // An ID token that comes straight from the token endpoint is trusted without its signature.
    const idToken = `${encode({ alg: "RS256" })}.${encode(claims)}.${random()}`;
    return { access_token: random(), token_type: "Bearer", id_token: idToken };
  }
  const metadata = {
    issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
  };
  server.on("request", (request, response) => {
    const { pathname, searchParams: asked } = new URL(request.url ?? "/", issuer);
    if (pathname === "/authorize") {
      nonce = asked.get("nonce");
      const answer = new URLSearchParams({ code: random(), state: asked.get("state") ?? "" });
      response.writeHead(302, { location: `${asked.get("redirect_uri")}?${answer}` }).end();
    } else {
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify(pathname === "/token" ? tokens() : metadata));
    }
  });
  return {
    env: {
      MCP_LOGIN_PROVIDER: issuer,
      MCP_LOGIN_CLIENT_ID: user,
      MCP_LOGIN_CLIENT_SECRET: random(),
      MCP_LOGIN_ALLOW: user,
      MCP_SECRET: random(),
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** Plays a client and its user's browser, and gives the access token. */
export async function signIn(resource: string): Promise<string> {
  const cookies: string[] = [];
  async function step(name: string, path: string, body?: string | URLSearchParams) {
    const response = await fetch(new URL(path, resource), {
      method: body ? "POST" : "GET",
      body,
      headers: { cookie: cookies.join("; ") },
      redirect: "manual",
      signal: AbortSignal.timeout(20_000),
    });
    const text = await response.text();
    if (response.status >= 400) {
      const reason = /<p>(.*?)<\/p>/s.exec(text)?.[1] ?? text;
      throw new Error(
        `Signing in failed at ${name}, with HTTP ${response.status}: ${quote(reason)}`,
      );
    }
    cookies.push(...response.headers.getSetCookie().map((line) => line.split(";")[0]!));
    return { text, json: asObject(tryParse(text)), next: response.headers.get("location") ?? "" };
  }

  const metadata = JSON.stringify({ client_name: user, redirect_uris: [redirectUri] });
  const { json: registration } = await step("registration", "/login/register", metadata);
  const client = { client_id: String(registration.client_id), redirect_uri: redirectUri, resource };
  const verifier = random();
  const request = new URLSearchParams({
    ...client,
    response_type: "code",
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
  });
  const page = await step("the consent page", `/login/authorize?${request}`);
  const form = /name="form" value="([^"]*)"/.exec(page.text)?.[1] ?? "";
  const decision = new URLSearchParams({ form, decision: "approve" });
  const approved = await step("the approval", "/login/consent", decision);
  const provided = await step("the provider", approved.next);
  const answered = await step("the callback", provided.next);
  const exchange = new URLSearchParams({
    ...client,
    grant_type: "authorization_code",
    code: URL.parse(answered.next)?.searchParams.get("code") ?? "",
    code_verifier: verifier,
  });
  return String((await step("the token endpoint", "/login/token", exchange)).json.access_token);
}
