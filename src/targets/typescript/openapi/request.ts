import type { Binding, RequestSpec, ValueSpec } from "../../../core/api-spec.js";
import { literal } from "../../../core/render.js";
import type { ToolSpec } from "../../../core/tool-spec.js";
import { identifier } from "../identifiers.js";
import { propertyKey, secretSource } from "../zod.js";

/** Tool names whose variable would hide one of the functions that imported tools call. */
export const helperNames = [
  "with_style",
  "as_file",
  "as_file_or_value",
  "as_part",
  "as_uuid",
  "with_other_fields",
  "from_credential",
  "int64",
  "any_integer",
  "only_keys",
  "response_fields",
];

const PLACES = { path: "params", query: "query", header: "headers", cookie: "cookies" } as const;

/** The request as an object literal over `input` and `ctx`. Adds what it calls to `helpers`. */
export function requestSource(request: RequestSpec, tool: ToolSpec, helpers: Set<string>): string {
  const helper = (name: string, ...args: string[]): string => {
    helpers.add(name);
    return `${name}(${args.join(", ")})`;
  };

  function value(spec: ValueSpec): string {
    if (spec.from === "constant") return literal(spec.value);
    if (spec.from === "secret") return secretSource(spec.secret, helpers);
    if (spec.from === "idempotencyKey")
      return spec.uuid ? helper("asUuid", "ctx.idempotencyKey") : "ctx.idempotencyKey";
    const { argument, style, file, partType } = spec;
    const read =
      propertyKey(argument) === argument ? `input.${argument}` : `input[${literal(argument)}]`;
    if (file) {
      const mediaType = file.mediaType ? [literal(file.mediaType)] : [];
      return helper(file.orValue ? "asFileOrValue" : "asFile", read, ...mediaType);
    }
    if (partType) return helper("asPart", read, literal(partType));
    if (!style) return read;
    const flags = (["explode", "allowReserved"] as const).filter((flag) => style[flag]);
    const options =
      flags.length > 0 ? [`{ ${flags.map((flag) => `${flag}: true`).join(", ")} }`] : [];
    return helper("withStyle", read, literal(style.style), ...options);
  }
  const values = (bindings: Binding[]): string =>
    `{${bindings.map((binding) => `${propertyKey(binding.name)}: ${value(binding.value)}`).join(", ")}}`;

  const { method, path, parameters, mayBeEmpty, body, auth, showHeaders, picksFields } = request;
  const lines = [`method: ${literal(method)}`, `path: ${literal(path)}`];
  for (const [place, key] of Object.entries(PLACES)) {
    const bindings = parameters[place as keyof typeof PLACES];
    if (bindings.length > 0) lines.push(`${key}: ${values(bindings)}`);
  }
  if (mayBeEmpty.length > 0) lines.push(`mayBeEmpty: ${literal(mayBeEmpty)}`);
  if (body) {
    if (body.mediaType !== "application/json")
      lines.push(`contentType: ${literal(body.mediaType)}`);
    if (body.withoutFiles) lines.push(`contentTypeWithoutFiles: ${literal(body.withoutFiles)}`);
    if (body.jsonPart) lines.push(`jsonPart: ${literal(body.jsonPart)}`);
    const content = Array.isArray(body.content) ? values(body.content) : value(body.content);
    const names = tool.input.map(({ name }) => name);
    const declared = literal(picksFields ? [...names, "response_fields"] : names);
    lines.push(
      `body: ${tool.otherInput ? helper("withOtherFields", content, "input", declared) : content}`,
    );
  }
  if (auth.length > 0) lines.push(`auth: ${literal(auth.map((ids) => ids.map(identifier)))}`);
  if (showHeaders.length > 0) lines.push(`showHeaders: ${literal(showHeaders)}`);
  if (picksFields) lines.push("fields: input.response_fields");
  return `{\n${lines.join(",\n")}\n}`;
}
