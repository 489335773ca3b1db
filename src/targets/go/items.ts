// What add-tool, add-resource and add-prompt write.
import { UsageError } from "../../core/errors.js";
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
import { render } from "../../core/render.js";
import type { Effect, Field } from "../../core/tool-spec.js";
import type { Project } from "../../project/project.js";
import { readTemplate } from "../../system/own-package.js";
import type { AddedItem } from "../target.js";
import { addFiles, sourcePath, testOf } from "./item-files.js";
import { modulePath } from "./module.js";
import {
  exportedName,
  goFields,
  goMap,
  goString,
  goStruct,
  methodName,
  privateName,
  sampleOf,
} from "./syntax.js";

const advice: Record<Effect, string> = {
  read: "It runs on every call and must change nothing.",
  idempotent: "It runs on every call, so repeating it must be harmless.",
  rerunnable: "It may run again after a crash: use the store, or pass kit.IdempotencyKey(ctx) on.",
  write: "It runs at most once per key. Return kit.Errorf only if nothing has happened yet.",
};

const samples = (fields: Field[]): [string, unknown][] =>
  fields.filter(({ optional }) => !optional).map(({ name, shape }) => [name, sampleOf(shape)]);

/** Adds items/KIND.go.hbs and its test. */
function add(project: Project, kind: string, name: string, data: object): AddedItem {
  const path = sourcePath(name);
  const all = {
    name,
    path,
    module: modulePath(project),
    stem: privateName(name),
    exported: exportedName(name),
    method: methodName(name),
    test: `Test${exportedName(`${name}_${kind}`)}`,
    ...data,
  };
  const fill = (file: string) => render(readTemplate(`go/items/${file}.go.hbs`), all);
  addFiles(project, new Map().set(path, fill(kind)).set(testOf(path), fill(`${kind}_test`)));
  return { name, file: path };
}

function addHandle(project: Project, request: ToolRequest): AddedItem {
  const { name, fields, description } = handleSpecOf(request, project.answers.serverName);

  const id = textField(`${name}_id`);
  const state = goFields([id, ...fields]).slice(1);
  const optional = fields.map((field) => ({ ...field, optional: true }));
  const changes = goFields([id, ...optional], { optionalTextIsPointer: true });
  return add(project, "handle", name, {
    words: words(name),
    id: changes[0]!.name,
    description: goString(description),
    state: goStruct(state),
    changes: goStruct(changes),
    assignments: state.map(({ name: field, type }, index) => ({
      field,
      value: `${type === changes[index + 1]!.type ? "" : "*"}in.${field}`,
    })),
    sample: goMap("kittest.Args", samples(fields)),
  });
}

export async function addTool(project: Project, request: ToolRequest): Promise<AddedItem> {
  if (request.kind === "task") {
    throw new UsageError(
      "A Go project has no long-running tools. Use the kind write, and give the tool a Timeout.",
    );
  }
  if (request.kind === "handle") return addHandle(project, request);
  const { name, description, effect, input, output } = toolSpecOf(
    request,
    project.answers.serverName,
  );
  const result = output ? `${privateName(name)}Output` : "string";
  return add(project, "tool", name, {
    description: goString(description),
    effect: exportedName(effect),
    advice: advice[effect],
    input: goStruct(goFields(input)),
    output: output ? goStruct(goFields(output)) : null,
    result,
    zero: output ? `${result}{}` : '""',
    sample: goMap("kittest.Args", samples(input)),
  });
}

export async function addResource(project: Project, request: ResourceRequest): Promise<AddedItem> {
  const name = itemName(request.name);
  return add(project, "resource", name, {
    description: goString(request.description || sentence(name)),
    uri: goString(request.uri),
    mimeType: goString(request.mimeType),
    input: goStruct(goFields(uriVariables(request.uri).map(textField))),
    example: goString(request.uri.replace(uriVariable, "example")),
  });
}

export async function addPrompt(project: Project, request: ItemRequest): Promise<AddedItem> {
  const name = itemName(request.name);
  const fields = request.input ?? [];
  // Clients send every argument of a prompt as text.
  const texts = samples(fields).map(([key, value]): [string, string] => [
    key,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return add(project, "prompt", name, {
    description: goString(request.description || sentence(name)),
    input: goStruct(goFields(fields)),
    sample: goMap("map[string]string", texts),
  });
}
