import type { ServerSpec } from "../core/api-spec.js";
import { UsageError } from "../core/errors.js";
import { asList, asObject } from "../core/json.js";
import { snakeCase } from "../core/names.js";
import type { Document } from "./document.js";
import { text } from "./json.js";
import type { Operation } from "./operations.js";

/** The server that the document gives an operation, or the whole API. It may lack a host. */
export function declaredServer(document: Document, operation?: Operation): string {
  const { root } = document;
  if (document.swagger) {
    const schemes = asList(root.schemes);
    const scheme = schemes.includes("http") && !schemes.includes("https") ? "http" : "https";
    const host = text(root.host) ? `${scheme}://${text(root.host)}` : "";
    return trim(`${host}/${(text(root.basePath) ?? "").replace(/^\//, "")}`);
  }
  const [server] = [operation?.node.servers, operation?.pathItem.servers, root.servers].flatMap(
    asList,
  );
  const { url, variables } = asObject(server);
  return trim(
    (text(url) ?? "/").replace(/\{([^{}]+)\}/g, (whole, name: string) => {
      const variable = asObject(asObject(variables)[name]);
      return variable.default === ""
        ? ""
        : (text(variable.default) ?? text(asList(variable.enum)[0]) ?? whole);
    }),
  );
}

const trim = (url: string): string => url.trim().replace(/(?<=.)\/$/, "");

function usable(url: string): URL | undefined {
  const parsed = /^https?:\/\/[^{}]+$/i.test(url) && URL.canParse(url) ? new URL(url) : undefined;
  return parsed && parsed.href === parsed.origin + parsed.pathname ? parsed : undefined;
}

export function checkBaseUrl(url: string, subject = "--base-url"): URL {
  const parsed = usable(url.trim());
  if (parsed) return parsed;
  throw new UsageError(
    `${subject} must be an http or https URL with no password, query or fragment, such as https://api.example.com/v1.`,
  );
}

/** The URL to call, or undefined if the user has to give one. A bare host keeps the prefix. */
export function serverUrl(document: Document, declared: string, baseUrl?: URL): string | undefined {
  let url: string;
  if (baseUrl) {
    const prefix = declared
      .replace(/^([^/]*\/\/[^/]*|\{[^/]*|[^/]*[.:][^/]*)/, "")
      .replace(/^\/?/, "/");
    url = baseUrl.pathname === "/" ? baseUrl.origin + prefix : baseUrl.href;
  } else if (document.url.protocol === "file:" || /[{}]|:\/\//.test(declared)) {
    url = declared.replace(/^\/\//, "https://");
  } else {
    url = URL.canParse(declared, document.url.href) ? new URL(declared, document.url).href : "";
  }
  return usable(url)?.href.replace(/\/+$/, "");
}

/** The document's own server, unless every operation has another. */
export function mainServer(document: Document, operations: Operation[]): string {
  const declared = operations.map((operation) => declaredServer(document, operation));
  const root = declaredServer(document);
  return declared.includes(root) ? root : (declared[0] ?? root);
}

const pathOf = (url: string): string => new URL(url).pathname.replace(/\/$/, "");

/** A spec for each server that the operations declare, the main one first. */
export function listServers(
  document: Document,
  operations: Operation[],
  { apiName, prefix }: { apiName: string; prefix: string },
  baseUrl?: URL,
): Map<string, ServerSpec> {
  const main = mainServer(document, operations);
  const mainUrl = serverUrl(document, main, baseUrl)!;
  const moved = mainUrl !== serverUrl(document, main);
  // Only its path counts, whether or not the document names a host.
  const declaredPath = (server: string): string =>
    pathOf(serverUrl(document, server, new URL("/", mainUrl)) ?? mainUrl);
  // From /v1 to /sandbox/v1, the API's root becomes /sandbox.
  const mainPath = declaredPath(main);
  const root = mainUrl.endsWith(mainPath)
    ? mainUrl.slice(0, mainUrl.length - mainPath.length)
    : mainUrl;

  const servers = new Map([[main, { name: apiName, setting: `${prefix}_BASE_URL`, url: mainUrl }]]);
  const suffixes = new Set<string>();
  for (const server of new Set(operations.map((each) => declaredServer(document, each)))) {
    if (server === main) continue;
    // Once the API is moved, say to a sandbox, nothing may go to the document's hosts.
    const url =
      moved || !usable(server) ? root + declaredPath(server) : serverUrl(document, server)!;
    let suffix = snakeCase(server.replace(/^\w+:/, "")).slice(0, 30).replace(/_$/, "") || "root";
    while (suffixes.has(suffix)) suffix += "_2";
    suffixes.add(suffix);
    const setting = `${prefix}_${suffix.toUpperCase()}_BASE_URL`;
    servers.set(server, { name: `${apiName}_${suffix}`, setting, url });
  }
  return servers;
}
