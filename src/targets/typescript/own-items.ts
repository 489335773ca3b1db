import {
  handleSpecOf,
  type ItemRequest,
  type ResourceRequest,
  sentence,
  textField,
  type ToolRequest,
  toolSpecOf,
  uriVariable,
  uriVariables,
  words,
} from "../../core/item-request.js";
import { itemName } from "../../core/names.js";
import { literal } from "../../core/render.js";
import { formatComment } from "./format.js";
import { identifier } from "./identifiers.js";
import { type Item, renderItem, toolItem } from "./items.js";
import { propertyKey, sampleObject, sampleValue, zodObject } from "./zod.js";

function handleItem(request: ToolRequest, serverName: string): Promise<Item> {
  const { name, fields, description } = handleSpecOf(request, serverName);
  const [create, get, update] = ["create", "get", "update"].map((verb) => {
    const tool = `${verb}_${name}`;
    return { name: tool, variable: identifier(tool) };
  });
  const first = fields[0]!;
  const changed = {
    [first.name]: first.shape.type === "string" ? "new" : sampleValue(first.shape),
  };
  const data = {
    name,
    words: words(name),
    id: `${name}_id`,
    description,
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
    input: fields[0] ? zodObject(fields) : null,
    example: await formatComment(`return ${message};`),
    sample: literal(Object.fromEntries(sample.map(([key, value]) => [key, asText(value)]))),
    expected: [description, ...sample.map(([key, value]) => `${key}: ${value}`)],
  });
}
