// What a client does after it has read the resource's metadata. It only reads, at the URL's origin.
import type { Observation } from "./findings.js";
import { asList, asObject, type JsonObject, tryParse } from "../core/json.js";
import { isLoopbackUrl } from "../core/loopback.js";
import { quote } from "./text.js";
import type { HttpWire } from "./wire/http.js";

function isSecure(value: unknown): value is string {
  const url = URL.parse(String(value));
  return url?.protocol === "https:" || (url?.protocol === "http:" && isLoopbackUrl(url.href));
}

function judge(issuer: string, metadata: JsonObject): Observation[] {
  const found: Observation[] = [];
  const lists = (name: string, value: string): boolean => asList(metadata[name]).includes(value);
  if (metadata.issuer !== issuer) {
    const seen = `It is listed as ${quote(issuer)}, but calls itself ${quote(metadata.issuer)}`;
    found.push({ id: "sign-in-issuer", seen });
  }
  for (const name of ["authorization_endpoint", "token_endpoint"]) {
    if (isSecure(metadata[name])) continue;
    found.push({ id: "sign-in-metadata", seen: `Its ${name} is missing, or is no https URL` });
  }
  if (!lists("code_challenge_methods_supported", "S256")) {
    found.push({ id: "sign-in-pkce", seen: "code_challenge_methods_supported lacks S256" });
  }
  const takesDocuments =
    metadata.client_id_metadata_document_supported === true &&
    lists("token_endpoint_auth_methods_supported", "none");
  if (!takesDocuments && !metadata.registration_endpoint) {
    const seen = "It offers neither registration nor metadata documents for public clients";
    found.push({ id: "sign-in-clients", seen });
  }
  return found;
}

async function probeIssuer(wire: HttpWire, issuer: unknown): Promise<Observation[]> {
  if (!isSecure(issuer)) {
    return [{ id: "sign-in-metadata", seen: `${quote(issuer)} is no https URL` }];
  }
  const { origin, pathname } = new URL(issuer);
  if (origin !== wire.endpoint.url.origin) return [];
  const path = pathname.replace(/\/$/, "");
  const places = new Set([
    `/.well-known/oauth-authorization-server${path}`,
    `/.well-known/openid-configuration${path}`,
    `${path}/.well-known/openid-configuration`,
  ]);
  for (const place of places) {
    const url = new URL(origin + place);
    const { status, body = "" } = await wire.exchange({ method: "GET", url });
    if (status === 200 && tryParse(body)) return judge(issuer, asObject(tryParse(body)));
  }
  const seen = `There is no metadata at ${[...places].map((place) => quote(place)).join(" or ")}`;
  return [{ id: "sign-in-metadata", seen }];
}

export async function probeSignIn(
  wire: HttpWire,
  resourceMetadata: string,
): Promise<Observation[]> {
  const [issuer] = asList(asObject(tryParse(resourceMetadata)).authorization_servers);
  if (issuer === undefined) return [];
  const found = await probeIssuer(wire, issuer);
  const url = new URL("/readyz", wire.endpoint.url);
  const { status } = await wire.exchange({ method: "GET", url, headersOnly: true });
  if (status === 503) found.push({ id: "sign-in-not-ready", seen: "/readyz gave HTTP 503" });
  return found;
}

/** For a server at which `probeSignIn` found no fault: what was seen, and what may still be wrong. */
export function limitsOfSignInCheck(url: URL, resourceMetadata: string): string {
  const metadata = asObject(tryParse(resourceMetadata));
  const [issuer] = asList(metadata.authorization_servers);
  if (URL.parse(String(issuer))?.origin === url.origin) {
    return "A client can begin to sign in: the metadata is in order. A wrong client secret, callback or allow list shows only when someone signs in, in the server's log or on the provider's page.";
  }
  const note = `Clients are sent to sign in at ${quote(issuer)}, which was not contacted. The server's log says why it refuses a token.`;
  if (asList(metadata.scopes_supported).length > 0) return note;
  return `${note} The metadata lists no scopes_supported (MCP_OAUTH_SCOPES in a generated server), and some issuers deny a sign-in that asks for no scope.`;
}
