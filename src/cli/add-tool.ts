import { oneOf } from "../core/errors.js";
import { toolName } from "../core/names.js";
import { kinds } from "../core/tool-spec.js";
import { findProject } from "../system/project.js";
import { ownToolItem, type ToolRequest } from "../targets/typescript/own-items.js";
import { type ItemFlags, readDescription, readFields, writeItem } from "./add-item.js";
import { editPackage } from "./editing.js";
import { isInteractive } from "./frame.js";
import { textValue } from "./question.js";

export interface AddToolFlags extends ItemFlags {
  kind?: string;
  output?: string;
}

/** The tool that the flags describe, with questions for what they leave open. */
async function readTool(
  typed: string | undefined,
  flags: AddToolFlags,
  serverName: string,
): Promise<ToolRequest> {
  let kind = flags.kind === undefined ? undefined : oneOf("--kind", flags.kind, kinds);
  const check = (text: string) => toolName(text, serverName);
  const question = { flag: "NAME", message: "What is its name?", placeholder: "send_invoice" };
  const name = check(await textValue(flags, typed, { ...question, check }));
  kind ??= isInteractive(flags)
    ? await (await import("./tool-questions.js")).askKind(name)
    : "write";
  const description = await readDescription(flags);
  const isHandle = kind === "handle";
  const inputQuestion = isHandle ? "What does it hold?" : "What are its arguments?";
  const input = await readFields(flags, flags.input, "--input", inputQuestion);
  const givenOutput = isHandle ? (flags.output ?? "") : flags.output;
  const output = await readFields(flags, givenOutput, "--output", "What does it return?");
  return { name, kind, description, input, output: output[0] ? output : undefined };
}

export async function addTool(typed: string | undefined, flags: AddToolFlags): Promise<void> {
  const project = await editPackage(flags, () => findProject(process.cwd()));
  if (!project) {
    const { addForeignTool } = await import("./add-foreign-tool.js");
    return addForeignTool(flags, (serverName) => readTool(typed, flags, serverName));
  }
  const { serverName } = project.answers;
  const request = await readTool(typed, flags, serverName);
  const { kind } = request;
  const what = kind === "handle" ? "tools for the handle" : `the ${kind} tool`;
  await writeItem(flags, await ownToolItem(request, serverName), what, { kind });
}
