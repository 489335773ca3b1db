// Dynamic client registration (RFC 7591). The client's id is its signed metadata. So a registration
// never expires, and strangers cannot fill the store by registering.
import { z } from "zod";
import { digest, randomId } from "../../store/ids.js";
import { LoginError } from "../errors.js";
import type { Login } from "../login.js";
import { displayName, type Client } from "./metadata.js";
import { isUsableUri } from "./redirect-uris.js";

export const AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"] as const;
export const GRANT_TYPES = ["authorization_code", "refresh_token"];
/** The id holds them, and has to fit in a URL. */
const MAX_URIS_CHARS = 2000;

export interface Registration extends Client {
  /** Of a confidential client's secret. */
  secretDigest?: string;
}

const requested = z.object({
  client_name: z.string().nullish(),
  redirect_uris: z.array(z.string()).min(1),
  token_endpoint_auth_method: z.enum(AUTH_METHODS).nullish(),
});

export async function register({ keys }: Login, body: unknown): Promise<object> {
  const { data, error } = requested.safeParse(body);
  if (error) {
    const { path, message } = error.issues[0]!;
    throw new LoginError("invalid_client_metadata", `${path.join(".") || "JSON"}: ${message}`);
  }
  const redirectUris = data.redirect_uris;
  if (!redirectUris.every(isUsableUri) || JSON.stringify(redirectUris).length > MAX_URIS_CHARS) {
    throw new LoginError(
      "invalid_redirect_uri",
      `Redirect URIs must use https or loopback, and have no fragment or wildcard. Together they may have ${MAX_URIS_CHARS} characters.`,
    );
  }
  const name = displayName(data.client_name);
  const method = data.token_endpoint_auth_method ?? "none";
  const secret = method === "none" ? undefined : randomId();
  const registration: Registration = { name, redirectUris, secretDigest: secret && digest(secret) };
  return {
    client_id: await keys.sign("client", { ...registration, jti: randomId() }),
    client_id_issued_at: Math.floor(Date.now() / 1000),
    ...(secret && { client_secret: secret, client_secret_expires_at: 0 }),
    client_name: name,
    redirect_uris: redirectUris,
    token_endpoint_auth_method: method,
    grant_types: GRANT_TYPES,
    response_types: ["code"],
  };
}

export async function registeredClient({ keys }: Login, id: string): Promise<Registration> {
  const registration = await keys.verify<Registration>("client", id);
  if (registration) return registration;
  throw new LoginError(
    "invalid_client",
    "This client is not registered here. Remove the server from the client, and add it again.",
  );
}
