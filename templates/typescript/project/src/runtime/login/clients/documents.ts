// Client ID metadata documents: the client's id is the https URL of its own description.
import { z } from "zod";
import { LoginError } from "../errors.js";
import type { Login } from "../login.js";
import { fetchDocument } from "./fetch-document.js";
import { displayName, type Client } from "./metadata.js";

const DEFAULT_CACHE_SECONDS = 300;
const MAX_CACHE_SECONDS = 3600;

const schema = z.object({
  client_id: z.string(),
  client_name: z.string().min(1),
  redirect_uris: z.array(z.string()).min(1),
  client_secret: z.never().optional(),
  token_endpoint_auth_method: z.string().default("none"),
  token_endpoint_auth_methods_supported: z.array(z.string()).default([]),
});

export const namesDocument = (clientId: string): boolean => /^https?:/i.test(clientId);

function unusable(reason: string): LoginError {
  return new LoginError("invalid_client", `The client's metadata document ${reason}.`);
}

export async function clientFromDocument(login: Login, id: string): Promise<Client> {
  const cached = login.documents.get(id);
  if (cached) return cached;

  const url = URL.parse(id);
  // The comparison rules out credentials, fragments, dot segments and other odd spellings.
  if (!url || id !== `https://${url.host}${url.pathname}${url.search}` || url.pathname === "/") {
    throw unusable("must be at a plain https URL with a path");
  }
  const { text, cacheControl } = await fetchDocument(url).catch((error: Error) => {
    // Only the log has the reason, which would tell a stranger about the server's network.
    login.engine.log.warn({ client: id, reason: error.message }, "client document not fetched");
    throw unusable("could not be fetched");
  });
  const client = readDocument(text, url);
  login.documents.set(id, client, cacheSeconds(cacheControl) * 1000);
  return client;
}

function readDocument(text: string, url: URL): Client {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw unusable("is not JSON");
  }
  const { data, error } = schema.safeParse(json);
  if (error) throw unusable(`has a missing or wrong ${String(error.issues[0]!.path[0] ?? "form")}`);
  if (data.client_id !== url.href) throw unusable("names another client_id than its own URL");
  const methods = [data.token_endpoint_auth_method, ...data.token_endpoint_auth_methods_supported];
  if (!methods.includes("none")) throw unusable("must allow the token endpoint auth method none");
  return {
    name: displayName(data.client_name),
    redirectUris: data.redirect_uris,
    publisher: url.host,
  };
}

function cacheSeconds(cacheControl: string = ""): number {
  if (/no-store|no-cache/i.test(cacheControl)) return 0;
  const maxAge = /\bmax-age=(\d+)/i.exec(cacheControl)?.[1] ?? DEFAULT_CACHE_SECONDS;
  return Math.min(Number(maxAge), MAX_CACHE_SECONDS);
}
