import { checkDescription } from "../core/answers.js";
import { UsageError } from "../core/errors.js";
import { parseFields } from "../core/fields.js";
import { itemName } from "../core/names.js";
import { type Project, projectPlan } from "../core/project.js";
import type { Field } from "../core/tool-spec.js";
import { ownerOfUri } from "../targets/typescript/item-files.js";
import { addItem, type Item } from "../targets/typescript/items.js";
import { promptItem, resourceItem, uriVariables } from "../targets/typescript/own-items.js";
import { editProject, readProject } from "./editing.js";
import { type CommonFlags, finish, planFields, planText } from "./frame.js";
import { textValue } from "./question.js";

export interface ItemFlags extends CommonFlags {
  description?: string;
  input?: string;
}

export async function readDescription(flags: ItemFlags): Promise<string> {
  const question = { flag: "--description", message: "Describe it for the model", fallback: "" };
  return checkDescription(
    await textValue(flags, flags.description, { ...question, check: checkDescription }),
  );
}

export async function readFields(
  flags: CommonFlags,
  given: string | undefined,
  flag: string,
  message: string,
): Promise<Field[]> {
  const check = (text: string) => parseFields(text, flag);
  const placeholder = "such as customer:string,limit?:int; leave empty for none";
  return check(await textValue(flags, given, { flag, message, fallback: "", placeholder, check }));
}

/** Writes an item and reports it. `what` reads like "the write tool". */
export function writeItem(
  flags: CommonFlags,
  item: Item,
  what: string,
  extra: { kind?: string; uri?: string } = {},
): Promise<void> {
  return editProject(flags, (project, save) => {
    if (extra.uri) checkUri(project, extra.uri);
    addItem(project, item);
    const plan = projectPlan(project);
    save(plan);
    const [file] = item.exports.keys();
    const run = `${project.answers.packageManager} run`;
    const text = flags.dryRun
      ? `Would add ${what} ${item.name}:\n${planText(flags, plan)}`
      : `Added ${what} ${item.name}:\n${planText(flags, plan)}\nFill in the TODO in ${file}, then: ${run} test && ${run} build`;
    finish(flags, { ok: true, ...planFields(flags, plan), name: item.name, file, ...extra }, text);
  });
}

function checkUri(project: Project, uri: string): string {
  uriVariables(uri);
  const owner = ownerOfUri(project, uri);
  if (owner) throw new UsageError(`${uri} is already served by ${owner}. Choose another URI.`);
  return uri;
}

async function readName(flags: CommonFlags, typed: string | undefined, placeholder: string) {
  const question = { flag: "NAME", message: "What is its name?", placeholder, check: itemName };
  return itemName(await textValue(flags, typed, question));
}

export async function addResource(
  typed: string | undefined,
  flags: ItemFlags & { uri?: string; mimeType: string },
): Promise<void> {
  const project = await readProject(flags);
  const name = await readName(flags, typed, "invoice");
  const check = (uri: string) => checkUri(project, uri);
  const uri = await textValue(flags, flags.uri, {
    flag: "--uri",
    message: "What is its URI?",
    placeholder: `${project.answers.serverName}://${name}/{id}`,
    check,
  }).then(check);
  const description = await readDescription(flags);
  const item = await resourceItem({ name, uri, description, mimeType: flags.mimeType });
  await writeItem(flags, item, "the resource", { uri });
}

export async function addPrompt(typed: string | undefined, flags: ItemFlags): Promise<void> {
  await readProject(flags);
  const name = await readName(flags, typed, "review_invoice");
  const description = await readDescription(flags);
  const input = await readFields(flags, flags.input, "--input", "What are its arguments?");
  await writeItem(flags, await promptItem({ name, description, input }), "the prompt");
}
