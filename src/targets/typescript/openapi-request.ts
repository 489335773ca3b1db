import type { Binding, RequestSpec, ValueSpec } from "../../core/api-spec.js";
import { literal } from "../../core/render.js";
import { identifier } from "./identifiers.js";
import { propertyKey } from "./zod.js";

/** Tool names whose variable would hide one of the helpers below. */
export const helperNames = ["with_style", "as_file", "as_uuid"];

const PLACES = { path: "params", query: "query", header: "headers", cookie: "cookies" } as const;

/** The request as an object literal over `input` and `ctx`, and the helpers that it calls. */
export function requestSource(request: RequestSpec): { source: string; helpers: string[] } {
  const helpers = new Set<string>();
  const helper = (name: string, ...args: string[]): string => {
    helpers.add(name);
    return `${name}(${args.join(", ")})`;
  };

  function value(spec: ValueSpec): string {
    if (spec.from === "constant") return literal(spec.value);
    if (spec.from === "idempotencyKey")
      return spec.uuid ? helper("asUuid", "ctx.idempotencyKey") : "ctx.idempotencyKey";
    const { argument, style, file } = spec;
    const read =
      propertyKey(argument) === argument ? `input.${argument}` : `input[${literal(argument)}]`;
    if (file) return helper("asFile", read);
    if (!style) return read;
    return helper(
      "withStyle",
      read,
      literal(style.style),
      ...(style.explode ? ["{ explode: true }"] : []),
    );
  }
  const values = (bindings: Binding[]): string =>
    `{${bindings.map((binding) => `${propertyKey(binding.name)}: ${value(binding.value)}`).join(", ")}}`;

  const { method, path, parameters, body, auth } = request;
  const lines = [`method: ${literal(method)}`, `path: ${literal(path)}`];
  for (const [place, key] of Object.entries(PLACES)) {
    const bindings = parameters[place as keyof typeof PLACES];
    if (bindings.length > 0) lines.push(`${key}: ${values(bindings)}`);
  }
  if (body) {
    if (body.mediaType !== "application/json")
      lines.push(`contentType: ${literal(body.mediaType)}`);
    lines.push(`body: ${Array.isArray(body.content) ? values(body.content) : value(body.content)}`);
  }
  if (auth.length > 0) lines.push(`auth: ${literal(auth.map((ids) => ids.map(identifier)))}`);
  return { source: `{\n${lines.join(",\n")}\n}`, helpers: [...helpers].sort() };
}
