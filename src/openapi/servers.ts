import type { ServerSpec } from "../core/api-spec.js";
import { UsageError } from "../core/errors.js";
import { snakeCase } from "../core/names.js";
import type { Document } from "./document.js";
import { list, object, text } from "./json.js";
import type { Operation } from "./operations.js";

/** The server that the document gives an operation, or the whole API. It may lack a host. */
export function declaredServer(document: Document, operation?: Operation): string {
  const { root } = document;
  if (document.swagger) {
    const schemes = list(root.schemes);
    const scheme = schemes.includes("http") && !schemes.includes("https") ? "http" : "https";
    const host = text(root.host) ? `${scheme}://${text(root.host)}` : "";
    return trim(`${host}/${(text(root.basePath) ?? "").replace(/^\//, "")}`);
  }
  const [server] = [operation?.node.servers, operation?.pathItem.servers, root.servers].flatMap(
    list,
  );
  const { url, variables } = object(server);
  return trim(
    (text(url) ?? "/").replace(/\{([^{}]+)\}/g, (whole, name: string) => {
      const variable = object(object(variables)[name]);
      return variable.default === ""
        ? ""
        : (text(variable.default) ?? text(list(variable.enum)[0]) ?? whole);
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

/** A spec for each server that the operations declare, the main one first. */
export function listServers(
  document: Document,
  operations: Operation[],
  apiName: string,
  baseUrl?: URL,
): Map<string, ServerSpec> {
  const main = mainServer(document, operations);
  const mainUrl = serverUrl(document, main, baseUrl)!;
  const servers = new Map<string, ServerSpec>();
  const names = new Set<string>();
  for (const server of new Set([
    main,
    ...operations.map((each) => declaredServer(document, each)),
  ])) {
    // With --base-url nothing goes to the document's hosts, so its other servers move along.
    const host = baseUrl || !usable(server) ? new URL("/", mainUrl) : undefined;
    const url = server === main ? mainUrl : (serverUrl(document, server, host) ?? mainUrl);
    const suffix = snakeCase(server.replace(/^\w+:/, "")).slice(0, 30).replace(/_$/, "");
    let name = server === main ? apiName : `${apiName}_${suffix || "root"}`;
    while (names.has(name)) name += "_2";
    names.add(name);
    servers.set(server, { name, setting: `${name.toUpperCase()}_BASE_URL`, url });
  }
  return servers;
}
