import { UsageError } from "../../core/errors.js";
import { itemName, toolName } from "../../core/names.js";
import { literal } from "../../core/render.js";
import type { Field, Kind, ToolSpec } from "../../core/tool-spec.js";
import { formatComment } from "./format.js";
import { identifier } from "./identifiers.js";
import { type Item, renderItem, toolItem } from "./items.js";
import { propertyKey, sampleObject, sampleValue, zodObject } from "./zod.js";

/** What `add-tool`, `add-resource` and `add-prompt` were asked for. The name is as typed. */
export interface ItemRequest {
  name: string;
  description?: string;
  input?: Field[];
}

export interface ToolRequest extends ItemRequest {
  kind: Kind;
  output?: Field[];
}

const words = (name: string): string => name.replaceAll("_", " ");
const sentence = (name: string): string => `${name[0]!.toUpperCase()}${words(name).slice(1)}.`;
const textField = (name: string): Field => ({ name, shape: { type: "string" }, optional: false });

function refuseField(fields: Field[], name: string): void {
  if (!fields.some((field) => field.name === name)) return;
  throw new UsageError(`--input: leave ${name} out; it is added where it is needed.`);
}

function handleItem(request: ToolRequest, serverName: string): Promise<Item> {
  if (request.output) {
    throw new UsageError("--output does not apply to a handle. Give what it holds with --input.");
  }
  const name = itemName(request.name);
  const fields = request.input?.length ? request.input : [textField("note")];
  const id = `${name}_id`;
  refuseField(fields, id);
  const [create, get, update] = ["create", "get", "update"].map((verb) => {
    const tool = toolName(`${verb}_${name}`, serverName);
    return { name: tool, variable: identifier(tool) };
  });
  const first = fields[0]!;
  const changed = {
    [first.name]: first.shape.type === "string" ? "new" : sampleValue(first.shape),
  };
  const data = {
    name,
    words: words(name),
    id,
    description: `Create a new ${words(name)} and get its id. ${request.description ?? ""}`.trim(),
    schema: zodObject(fields),
    sample: literal(sampleObject(fields)),
    changed: literal(changed),
    create,
    get,
    update,
  };
  const variables = [create, get, update].map((tool) => tool!.variable);
  return renderItem("handle", "src/tools", data, { variables });
}

export function ownToolItem(request: ToolRequest, serverName: string): Promise<Item> {
  if (request.kind !== "handle") return toolItem(toolSpecOf(request, serverName));
  refuseField(request.input ?? [], "idempotency_key");
  return handleItem(request, serverName);
}

/** The one tool that a request stands for. A handle is several, and has no such spec. */
export function toolSpecOf(request: ToolRequest, serverName: string): ToolSpec {
  const { kind, input = [], output } = request;
  refuseField(input, "idempotency_key");
  const name = toolName(request.name, serverName);
  return {
    name,
    description: request.description || sentence(name),
    effect: kind === "task" || kind === "handle" ? "write" : kind,
    longRunning: kind === "task",
    input,
    output,
  };
}

const uriVariable = /\{\+?([A-Za-z]\w*)\}/g;

/** The variables of a URI template. It throws if `uri` is neither a template nor a URI. */
export function uriVariables(uri: string): string[] {
  const names = [...uri.matchAll(uriVariable)].map((match) => match[1]!);
  const example = uri.replace(uriVariable, "example");
  // Servers compare URIs in their normal form, so any other could never be read.
  const valid = !/[{}\s]/.test(example) && URL.parse(example)?.href === example;
  if (valid && new Set(names).size === names.length) return names;
  throw new UsageError(
    `--uri cannot be "${uri}". Give a URI in normal form, with each variable once, as {name} or {+path}: notes://recent or notes://items/{id}.`,
  );
}

export function resourceItem(
  request: ItemRequest & { uri: string; mimeType: string },
): Promise<Item> {
  const { uri, mimeType } = request;
  const name = itemName(request.name);
  const variables = uriVariables(uri);
  return renderItem("resource", "src/resources", {
    name,
    uri,
    mimeType,
    description: request.description || sentence(name),
    variables: variables[0] ? zodObject(variables.map(textField)) : null,
    example: uri.replace(uriVariable, "example"),
    isPlaceholder: true,
  });
}

export async function promptItem(request: ItemRequest): Promise<Item> {
  const name = itemName(request.name);
  const fields = request.input ?? [];
  const description = request.description || sentence(name);
  const sample = Object.entries(sampleObject(fields));
  // Clients send every argument of a prompt as text.
  const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  const lines = fields.map((field) => {
    const key = propertyKey(field.name);
    const value = key === field.name ? `input.${key}` : `input[${key}]`;
    return `\`${field.name}: \${${value}${field.optional ? ' ?? "not given"' : ""}}\``;
  });
  const message = lines[0]
    ? `[${[literal(description), ...lines].join()}].join("\\n")`
    : literal(description);
  return renderItem("prompt", "src/prompts", {
    name,
    description,
    isPlaceholder: true,
    input: fields[0] ? zodObject(fields) : null,
    example: await formatComment(`return ${message};`),
    sample: literal(Object.fromEntries(sample.map(([key, value]) => [key, asText(value)]))),
    expected: [description, ...sample.map(([key, value]) => `${key}: ${value}`)],
  });
}
