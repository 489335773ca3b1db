import { UriTemplate } from "@modelcontextprotocol/server";
import type { Resource } from "../engine/catalogue/resources.js";

/** `{?status,limit}` or `{&page}`. */
const QUERY_EXPRESSION = /\{[?&]([^{}]+)\}/g;

type Variables = Record<string, string | string[]>;

/** Gives the variables, still percent-encoded, of a URI that the resource serves. */
export type UriMatcher = (uri: URL) => Variables | undefined;

export function uriMatcher({ definition, isTemplate }: Resource): UriMatcher {
  if (!isTemplate) {
    const fixed = URL.parse(definition.uri)?.href;
    return (uri) => (uri.href === fixed ? {} : undefined);
  }
  // The SDK's template wants every variable of a query, in order. Each may be absent.
  const inQuery = [...definition.uri.matchAll(QUERY_EXPRESSION)].flatMap(([, names]) =>
    names!.split(","),
  );
  const template = new UriTemplate(definition.uri.replace(QUERY_EXPRESSION, ""));
  if (inQuery.length === 0) return (uri) => template.match(uri.href) ?? undefined;

  return (uri) => {
    const variables: Variables = {};
    const others: string[] = [];
    for (const pair of uri.search.slice(1).split("&").filter(Boolean)) {
      const [, name = "", value = ""] = /^([^=]*)=?(.*)$/.exec(pair)!;
      if (inQuery.includes(`${name}*`)) variables[name] = [variables[name] ?? [], value].flat();
      else if (inQuery.includes(name) && !(name in variables)) variables[name] = value;
      else others.push(pair);
    }
    const rest = new URL(uri);
    rest.search = others.join("&");
    // A query that the template does not know must not end up inside its last variable.
    if (others.length > 0 && !template.toString().includes("?")) return undefined;
    const matched = template.match(rest.href);
    return matched ? { ...matched, ...variables } : undefined;
  };
}

/** Before validation, or `%2e%2e%2f` would pass a schema that forbids `../`. Undefined if malformed. */
export function decodeVariables(matched: Variables): Record<string, unknown> | undefined {
  const decode = (value: string | string[]): unknown =>
    Array.isArray(value) ? value.map(decode) : decodeURIComponent(value);
  try {
    return Object.fromEntries(
      Object.entries(matched).map(([name, value]) => [name, decode(value)]),
    );
  } catch {
    return undefined;
  }
}
