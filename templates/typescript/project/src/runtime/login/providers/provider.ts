// This server as a client of the provider: the code flow with PKCE, and refreshing.
import * as oauth from "oauth4webapi";
import type { LoginSettings } from "../settings.js";

export const PROVIDER_TIMEOUT_MS = 10_000;

export interface Identity {
  /** The provider's id for the user, which never changes. */
  subject: string;
  name?: string;
  /** Only those that the provider has verified, the main one first. */
  emails: string[];
  /** The domains that the user is proven to belong to. */
  domains: string[];
}

export interface ProviderTokens {
  accessToken: string;
  refreshToken?: string;
  expiresAt?: number;
}

/** The random values that tie the provider's answer to one sign-in. */
export interface Attempt {
  state: string;
  verifier: string;
  nonce: string;
}

/** How to talk to one provider. */
export interface Dialect {
  server: oauth.AuthorizationServer;
  scopes: string[];
  /** More parameters of the authorization request. */
  parameters?: Record<string, string>;
  identify(tokens: oauth.TokenEndpointResponse): Promise<Identity>;
}

/** The provider answered with an OAuth error. */
export class ProviderRefusal extends Error {
  constructor(
    readonly code: string,
    description: unknown,
  ) {
    super(`The provider answered ${code}: ${String(description ?? "no reason given")}`);
  }
}

export function requestOptions(): oauth.HttpRequestOptions<string, unknown> {
  // Discovery has already refused every plain-HTTP endpoint that is not on loopback.
  return { signal: AbortSignal.timeout(PROVIDER_TIMEOUT_MS), [oauth.allowInsecureRequests]: true };
}

export class Provider {
  readonly #client: oauth.Client;
  #dialect?: Dialect;

  constructor(
    /** For the consent page. */
    readonly name: string,
    private readonly settings: LoginSettings,
    private readonly callbackUrl: string,
    private readonly discover: () => Promise<Dialect>,
  ) {
    this.#client = { client_id: settings.MCP_LOGIN_CLIENT_ID };
  }

  async dialect(): Promise<Dialect> {
    return (this.#dialect ??= await this.discover());
  }

  /** All that a user is asked to grant at the provider. */
  async scopes(): Promise<string[]> {
    return [...new Set([...(await this.dialect()).scopes, ...this.settings.MCP_LOGIN_SCOPES])];
  }

  async authorizationUrl({ state, verifier, nonce }: Attempt): Promise<string> {
    const { server, scopes, parameters } = await this.dialect();
    const url = new URL(server.authorization_endpoint!);
    const query = {
      ...parameters,
      ...(scopes.includes("openid") && { nonce }),
      response_type: "code",
      client_id: this.#client.client_id,
      redirect_uri: this.callbackUrl,
      scope: (await this.scopes()).join(" "),
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
    };
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    return url.href;
  }

  /** Turns the query of the provider's callback into a user and their tokens. */
  async redeem(
    query: URLSearchParams,
    { state, verifier, nonce }: Attempt,
  ): Promise<{ identity: Identity; tokens: ProviderTokens }> {
    const { server, scopes, identify } = await this.dialect();
    const error = query.get("error");
    if (error) throw new ProviderRefusal(error, query.get("error_description"));
    const response = await oauth.authorizationCodeGrantRequest(
      server,
      this.#client,
      this.#credentials(server),
      oauth.validateAuthResponse(server, this.#client, query, state),
      this.callbackUrl,
      verifier,
      requestOptions(),
    );
    await throwIfRefused(response);
    const expected = scopes.includes("openid") ? { expectedNonce: nonce } : {};
    const answer = await oauth.processAuthorizationCodeResponse(
      server,
      this.#client,
      response,
      expected,
    );
    return { identity: await identify(answer), tokens: tokensOf(answer) };
  }

  async refresh(refreshToken: string): Promise<ProviderTokens> {
    const { server } = await this.dialect();
    const response = await oauth.refreshTokenGrantRequest(
      server,
      this.#client,
      this.#credentials(server),
      refreshToken,
      requestOptions(),
    );
    await throwIfRefused(response);
    const tokens = tokensOf(
      await oauth.processRefreshTokenResponse(server, this.#client, response),
    );
    // A provider that does not rotate refresh tokens, such as Google, sends none back.
    return { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken };
  }

  #credentials(server: oauth.AuthorizationServer): oauth.ClientAuth {
    const secret = this.settings.MCP_LOGIN_CLIENT_SECRET;
    return server.token_endpoint_auth_methods_supported?.includes("client_secret_post")
      ? oauth.ClientSecretPost(secret)
      : oauth.ClientSecretBasic(secret);
  }
}

/** By the body and not the status, since GitHub sends its errors with a 200. */
async function throwIfRefused(response: Response): Promise<void> {
  const reading = response.clone().json();
  const body = (await reading.catch(() => null)) as Record<string, unknown> | null;
  if (typeof body?.error === "string") {
    throw new ProviderRefusal(body.error, body.error_description);
  }
}

function tokensOf(answer: oauth.TokenEndpointResponse): ProviderTokens {
  return {
    accessToken: answer.access_token,
    refreshToken: answer.refresh_token,
    expiresAt: answer.expires_in ? Date.now() + answer.expires_in * 1000 : undefined,
  };
}

/** For the log. It leaves out the error's cause, which can hold the provider's tokens. */
export function reasonOf(error: unknown): string {
  const { message, cause } = error as Error & { cause?: { code?: unknown } };
  return [message.slice(0, 500), cause?.code].filter((part) => typeof part === "string").join(": ");
}

export const domainOf = (email: string): string => email.slice(email.lastIndexOf("@") + 1);
