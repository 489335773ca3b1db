// Providers that answer as their documentation says.
import { UnsecuredJWT } from "jose";
import { answerFetchWith, client, loginEnv, replica, sha256 } from "./support.js";

export function mockGitHub() {
  let asked;
  let serial = 0;
  const github = {
    refreshes: 0,
    user: { id: 42, login: "ann" },
    emails: [{ email: "Ann@corp.example", verified: true, primary: true }],
    visit(url) {
      asked = github.asked = url.searchParams;
      const answer = { code: "a-code", state: asked.get("state") };
      const query = new URLSearchParams({ ...answer, iss: "https://github.com/login/oauth" });
      return `${asked.get("redirect_uri")}?${query}`;
    },
  };
  function tokens(body) {
    if (body.get("client_secret") !== "the-app's-secret")
      return { error: "incorrect_client_credentials" };
    if (body.get("grant_type") === "refresh_token") {
      github.refreshes++;
      if (github.revoked || body.get("refresh_token") !== `ghr_${serial}`)
        return { error: "bad_refresh_token" };
    } else if (sha256(body.get("code_verifier")) !== asked.get("code_challenge")) {
      return { error: "bad_verification_code" };
    }
    const token = {
      access_token: `gho_${++serial}`,
      token_type: "bearer",
      scope: "repo,user:email",
    };
    return github.expires
      ? { ...token, expires_in: 28_800, refresh_token: `ghr_${serial}` }
      : token;
  }
  answerFetchWith(async (request) => {
    const { url, headers } = request;
    if (github.down) return new Response("Unicorn!", { status: 503 });
    if (url === "https://github.com/login/oauth/access_token") {
      const answer = tokens(new URLSearchParams(await request.text()));
      await new Promise((resolve) => setTimeout(resolve, 5));
      const wantsJson = headers.get("accept") === "application/json";
      return wantsJson ? Response.json(answer) : new Response(new URLSearchParams(answer));
    }
    if (headers.get("authorization") !== `Bearer gho_${serial}` || !headers.has("user-agent"))
      return Response.json({ message: "Bad credentials" }, { status: 401 });
    return Response.json(
      { "/user": github.user, "/user/emails": github.emails }[new URL(url).pathname],
    );
  });
  return github;
}

export async function withGitHub(env, metadata) {
  const github = mockGitHub();
  const server = await replica(loginEnv("GitHub", env));
  const another = (more) => replica(loginEnv("github", { ...env, ...more }), server.store);
  return { github, server, another, app: await client(server, github, metadata) };
}

/** It signs nothing: an ID token that comes straight from the token endpoint needs no signature. */
export function mockOpenId(issuer, claims, metadata) {
  let serial = 0;
  const provider = {
    visit(url) {
      const asked = (provider.asked = url.searchParams);
      return `${asked.get("redirect_uri")}?code=a-code&state=${asked.get("state")}`;
    },
  };
  answerFetchWith(async (request) => {
    if (request.url.endsWith("/.well-known/openid-configuration")) {
      const endpoints = {
        authorization_endpoint: `${issuer}/auth`,
        token_endpoint: `${issuer}/token`,
      };
      return Response.json({ issuer, ...endpoints, ...metadata });
    }
    const token = { access_token: `access-${++serial}`, token_type: "Bearer", expires_in: 3599 };
    if ((await request.text()).includes("refresh_token=lasting")) return Response.json(token);
    const nonce = provider.asked.get("nonce");
    const jwt = new UnsecuredJWT({ iss: issuer, aud: "the-app", sub: "1077", nonce, ...claims });
    const payload = jwt.setIssuedAt().setExpirationTime("1h").encode().split(".")[1];
    const id_token = `${Buffer.from('{"alg":"RS256"}').toString("base64url")}.${payload}.c2ln`;
    return Response.json({ ...token, id_token, refresh_token: "lasting" });
  });
  return provider;
}
