import { isObject } from "../../store/json.js";
import { isSecureUrl } from "../settings.js";

export const TIMEOUT_MS = 3000;

/** The issuer is down, or not what the settings say. No token is at fault. */
export class IssuerUnavailable extends Error {}

export type IssuerMetadata = { issuer: string } & Record<string, unknown>;

const withoutSlash = (url: string): string => url.replace(/\/$/, "");

export function openIdPlace(issuer: string): string {
  return `${withoutSlash(issuer)}/.well-known/openid-configuration`;
}

/** RFC 8414 and then OpenID Connect, in the order that the MCP specification gives. */
export function metadataPlaces(issuer: string): string[] {
  const { origin, pathname } = new URL(issuer);
  const inserted = ["oauth-authorization-server", "openid-configuration"].map(
    (name) => `${origin}/.well-known/${name}${withoutSlash(pathname)}`,
  );
  return [...new Set([...inserted, openIdPlace(issuer)])];
}

/** The first document that names this issuer, with or without a last slash, and has `needed`. */
export async function discover(
  issuer: string,
  places: string[],
  needed: string,
): Promise<IssuerMetadata> {
  const problems: string[] = [];
  for (const place of places) {
    const { status, json } = await askIssuer(place);
    if (status !== 200 || typeof json?.issuer !== "string") {
      problems.push(`${place} has no metadata (HTTP ${status}).`);
    } else if (withoutSlash(json.issuer) !== withoutSlash(issuer)) {
      problems.push(`${place} names the issuer ${json.issuer.slice(0, 200)}.`);
    } else if (!json[needed]) {
      problems.push(`${place} has no ${needed}.`);
    } else {
      return json as IssuerMetadata;
    }
  }
  throw new IssuerUnavailable(problems.join(" "));
}

/** A URL from the metadata. Over plain HTTP, anyone on the way could swap keys or read secrets. */
export function secureEndpoint(metadata: IssuerMetadata, name: string): URL {
  const url = URL.parse(String(metadata[name]));
  if (!url) throw new IssuerUnavailable(`The issuer's metadata has no ${name}.`);
  if (isSecureUrl(url)) return url;
  throw new IssuerUnavailable(`The issuer's ${name} must use https, but is ${url.href}.`);
}

export async function askIssuer(
  url: string | URL,
  init?: RequestInit,
): Promise<{ status: number; json?: Record<string, unknown> }> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(url, { ...init, signal, redirect: "manual" }).catch(
    (error: Error) => {
      const { message } = error.cause instanceof Error && error.cause.message ? error.cause : error;
      throw new IssuerUnavailable(`${String(url)} cannot be reached: ${message}.`);
    },
  );
  const json: unknown = await response.json().catch(() => undefined);
  return { status: response.status, json: isObject(json) ? json : undefined };
}
