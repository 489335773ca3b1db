import { UsageError } from "../../core/errors.js";
import {
  type ItemRequest,
  refuseField,
  type ResourceRequest,
  sentence,
  type ToolRequest,
  toolSpecOf,
  uriVariable,
  uriVariables,
  words,
} from "../../core/item-request.js";
import { itemName, toolName } from "../../core/names.js";
import { literal } from "../../core/render.js";
import type { Field } from "../../core/tool-spec.js";
import { formatComment } from "./format.js";
import { identifier } from "./identifiers.js";
import { type Item, renderItem, toolItem } from "./items.js";
import { propertyKey, sampleObject, sampleValue, zodObject } from "./zod.js";

const textField = (name: string): Field => ({ name, shape: { type: "string" }, optional: false });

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

export function resourceItem(request: ResourceRequest): Promise<Item> {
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
