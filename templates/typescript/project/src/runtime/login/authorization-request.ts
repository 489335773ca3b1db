// What a client asks for when it opens the user's browser, and how it gets its answer.
import { digest } from "../store/ids.js";
import { clientFromDocument, namesDocument } from "./clients/documents.js";
import type { Client } from "./clients/metadata.js";
import { isRegistered } from "./clients/redirect-uris.js";
import { registeredClient } from "./clients/registration.js";
import { LoginError } from "./errors.js";
import type { Login } from "./login.js";
import { checkResource, optional, required } from "./parameters.js";

const MAX_PARAMETER_CHARS = 4096;

export interface ReturnAddress {
  /** The digest of the client's id. */
  client: string;
  redirectUri: string;
  state?: string;
}

export interface AuthorizationRequest extends ReturnAddress {
  codeChallenge: string;
}

/** Until this has passed, the browser must be sent nowhere. */
export async function checkClient(
  login: Login,
  query: URLSearchParams,
): Promise<{ client: Client; address: ReturnAddress }> {
  if ([...query.values()].some((value) => value.length > MAX_PARAMETER_CHARS)) {
    throw new LoginError(
      "invalid_request",
      `A parameter is over ${MAX_PARAMETER_CHARS} characters.`,
    );
  }
  const id = required(query, "client_id");
  const client = await (namesDocument(id) ? clientFromDocument : registeredClient)(login, id);
  const { redirectUris } = client;
  const redirectUri =
    redirectUris.length === 1
      ? (optional(query, "redirect_uri") ?? redirectUris[0]!)
      : required(query, "redirect_uri");
  if (!isRegistered(redirectUri, redirectUris)) {
    throw new LoginError("invalid_request", "The client has not registered this redirect_uri.");
  }
  return { client, address: { client: digest(id), redirectUri, state: optional(query, "state") } };
}

/** `scope` is ignored: a user's scopes come from MCP_TOKEN_SCOPES alone. */
export function checkRequest(
  login: Login,
  query: URLSearchParams,
  address: ReturnAddress,
): AuthorizationRequest {
  if (required(query, "response_type") !== "code") {
    throw new LoginError("unsupported_response_type", "The response_type must be code.");
  }
  const codeChallenge = required(query, "code_challenge");
  if (optional(query, "code_challenge_method") !== "S256" || !/^[\w-]{43}$/.test(codeChallenge)) {
    throw new LoginError("invalid_request", "PKCE is required, with the method S256.");
  }
  checkResource(query, login.resource);
  return { ...address, codeChallenge };
}

/** The URL that gives the client a code or an error. `iss` tells it who is answering (RFC 9207). */
export function answerUrl(
  { issuer }: Login,
  { redirectUri, state }: ReturnAddress,
  answer: Record<string, string>,
): string {
  const query = new URLSearchParams({ ...answer, ...(state && { state }), iss: issuer });
  return `${redirectUri}${redirectUri.includes("?") ? "&" : "?"}${query}`;
}
