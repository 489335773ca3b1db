import { addResource, checkUri } from "../../commands/add-item.js";
import { readProject } from "../../commands/editing.js";
import { writeOptions } from "../frame.js";
import { type ItemFlags, readDescription, readName, reportAddition } from "../item.js";
import { textValue } from "../question.js";

export async function run(
  typed: string | undefined,
  flags: ItemFlags & { uri?: string; mimeType: string },
): Promise<void> {
  const options = writeOptions(flags);
  const project = await readProject(options);
  const name = await readName(flags, typed, "invoice");
  const check = (uri: string) => checkUri(project, uri);
  const uri = await textValue(flags, flags.uri, {
    flag: "--uri",
    message: "What is its URI?",
    placeholder: `${project.answers.serverName}://${name}/{id}`,
    check,
  }).then(check);
  const request = {
    name,
    uri,
    description: await readDescription(flags),
    mimeType: flags.mimeType,
  };
  reportAddition(flags, await addResource(request, options), "the resource", { uri });
}
