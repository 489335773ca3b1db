import type { Observation } from "./findings.js";
import { asList, asObject, tryParse } from "../core/json.js";
import { openings } from "./protocol.js";
import { limitsOfSignInCheck, probeSignIn } from "./survey-sign-in.js";
import type { Survey } from "./survey.js";
import { quote } from "./text.js";
import { type Endpoint, HttpWire } from "./wire/http.js";

const wellKnown = "/.well-known/oauth-protected-resource";

function judge(url: URL, place: URL, body: string): Observation[] {
  const { resource, authorization_servers: issuers } = asObject(tryParse(body));
  if (typeof resource !== "string" || asList(issuers).length === 0) {
    return [
      {
        id: "http-auth-metadata",
        seen: `${quote(place.pathname)} lacks resource or authorization_servers`,
      },
    ];
  }
  const named = URL.parse(resource);
  const own = url.origin + url.pathname;
  if (named && named.origin + named.pathname === own) return [];
  // The SDKs' own clients take a resource that the URL lies below.
  const isParent =
    named?.origin === url.origin && url.pathname.startsWith(named.pathname.replace(/\/?$/, "/"));
  return [
    {
      id: "http-auth-resource",
      level: isParent ? "warning" : "error",
      seen: `It names ${quote(resource)}, not ${own}`,
    },
  ];
}

/** Goes the way of a client without a token: from the 401 to the resource's metadata. */
export async function probeAuth(
  { url, headers }: Endpoint,
  survey: Survey,
  timeout: number,
): Promise<Observation[]> {
  const bare = new URL(url.pathname + url.search, url.origin);
  const wire = new HttpWire({ url: bare, headers: {} }, timeout);
  const [method, params] = openings[survey.eras[0] ?? "legacy"];
  const reply = await wire.request(method, params);
  await wire.close();
  if (reply.status !== 401) return [];

  const named = /resource_metadata\s*=\s*"?([^",\s]+)/i.exec(
    reply.headers["www-authenticate"] ?? "",
  )?.[1];
  const pointer = named ? URL.parse(named) : undefined;
  if (pointer === null)
    return [{ id: "http-auth-metadata", seen: `The 401 names ${quote(named)}, which is no URL` }];
  const isLocal = pointer?.origin === url.origin;
  const usual = [wellKnown + url.pathname.replace(/\/$/, ""), wellKnown];
  const places = isLocal ? [pointer] : [...new Set(usual)].map((path) => new URL(path, url.origin));
  for (const place of places) {
    const { status, body = "" } = await wire.exchange({ method: "GET", url: place });
    // A site that answers every path with its home page has no metadata.
    if (status !== 200 || !tryParse(body)) continue;
    const found = [...judge(url, place, body), ...(await probeSignIn(wire, body))];
    // Without a token the 401 is an error even at a sound server, so say what is known of sign-in.
    if (found.length === 0 && survey.eras.length === 0)
      survey.notes.push(limitsOfSignInCheck(url, body));
    return found;
  }
  if (pointer && !isLocal) {
    survey.notes.push(`The OAuth metadata is on another server, and was not read: ${quote(named)}`);
    return [];
  }
  const hasFixedToken = survey.eras.length > 0 && !/^Bearer eyJ/i.test(headers.authorization ?? "");
  if (!pointer && hasFixedToken) return [];
  return [
    {
      id: "http-auth-metadata",
      seen: `There is none at ${places.map(({ pathname }) => quote(pathname)).join(" or ")}`,
    },
  ];
}
