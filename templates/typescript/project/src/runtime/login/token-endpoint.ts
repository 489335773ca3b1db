import { auth as basicCredentials } from "hono/utils/basic-auth";
import { digest } from "../store/ids.js";
import { namesDocument } from "./clients/documents.js";
import { registeredClient } from "./clients/registration.js";
import { LoginError } from "./errors.js";
import { redeemCode, refresh, revoke } from "./grants.js";
import type { Login } from "./login.js";
import { checkResource, formOf, optional, required } from "./parameters.js";

export async function issueTokens(login: Login, request: Request): Promise<object> {
  const form = await formOf(request);
  const clientId = await authenticateClient(login, request, form);
  checkResource(form, login.resource);
  switch (required(form, "grant_type")) {
    case "authorization_code":
      return redeemCode(login, clientId, {
        code: required(form, "code"),
        verifier: required(form, "code_verifier"),
        redirectUri: optional(form, "redirect_uri"),
      });
    case "refresh_token":
      return refresh(login, clientId, required(form, "refresh_token"));
    default:
      throw new LoginError("unsupported_grant_type", "Use authorization_code or refresh_token.");
  }
}

export async function revokeToken(login: Login, request: Request): Promise<object> {
  const form = await formOf(request);
  await revoke(login, await authenticateClient(login, request, form), required(form, "token"));
  return {};
}

/** Gives the client's id. One that registered with a secret has to show it. */
async function authenticateClient(
  login: Login,
  request: Request,
  form: URLSearchParams,
): Promise<string> {
  const basic = basicCredentials(request);
  const id = basic ? formDecoded(basic.username) : required(form, "client_id");
  // Its document was read before consent. A refresh goes on working while that site is down.
  if (namesDocument(id)) return id;
  const { secretDigest } = await registeredClient(login, id);
  const secret = basic?.password ?? optional(form, "client_secret") ?? "";
  if (!secretDigest || digest(secret) === secretDigest) return id;
  throw new LoginError("invalid_client", "The client's secret is missing or wrong.");
}

const formDecoded = (text: string): string => new URLSearchParams(`id=${text}`).get("id")!;
