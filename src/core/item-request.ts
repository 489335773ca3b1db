import { UsageError } from "./errors.js";
import { itemName, toolName } from "./names.js";
import type { Effect, Field, Kind, ToolSpec } from "./tool-spec.js";

/** What `add-tool`, `add-resource` and `add-prompt` were asked for. The name is as typed. */
export interface ItemRequest {
  name: string;
  description?: string;
  input?: Field[];
}

export interface ToolRequest extends ItemRequest {
  kind: Kind;
  /** Of a task, which is otherwise a write. */
  effect?: Effect;
  output?: Field[];
}

export interface ResourceRequest extends ItemRequest {
  uri: string;
  mimeType: string;
}

export const words = (name: string): string => name.replaceAll("_", " ");
/** The description of an item whose author gave none. */
export const sentence = (name: string): string =>
  `${name[0]!.toUpperCase()}${words(name).slice(1)}.`;

export const textField = (name: string): Field => ({
  name,
  shape: { type: "string" },
  optional: false,
});

function refuseField(fields: Field[], name: string): void {
  if (!fields.some((field) => field.name === name)) return;
  throw new UsageError(`--input: leave ${name} out; it is added where it is needed.`);
}

/** The one tool that a request stands for. A handle is several, and has no such spec. */
export function toolSpecOf(request: ToolRequest, serverName: string): ToolSpec {
  const { kind, effect = "write", input = [], output } = request;
  refuseField(input, "idempotency_key");
  const name = toolName(request.name, serverName);
  return {
    name,
    description: request.description || sentence(name),
    effect: kind === "task" || kind === "handle" ? effect : kind,
    longRunning: kind === "task",
    input,
    output,
  };
}

/** The name of a handle type, the fields that it holds, and its `create` tool's description. */
export function handleSpecOf(
  request: ToolRequest,
  serverName: string,
): { name: string; fields: Field[]; description: string } {
  if (request.output) {
    throw new UsageError("--output does not apply to a handle. Give what it holds with --input.");
  }
  const name = itemName(request.name);
  const fields = request.input?.length ? request.input : [textField("note")];
  for (const added of ["idempotency_key", `${name}_id`]) refuseField(fields, added);
  for (const verb of ["create", "get", "update"]) toolName(`${verb}_${name}`, serverName);
  const description = `Create a new ${words(name)} and get its id. ${request.description ?? ""}`;
  return { name, fields, description: description.trim() };
}

export const uriVariable = /\{\+?([A-Za-z]\w*)\}/g;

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
