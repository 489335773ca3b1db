import { addPrompt } from "../../commands/add-item.js";
import { readProject } from "../../commands/editing.js";
import { writeOptions } from "../frame.js";
import { type ItemFlags, readDescription, readFields, readName, reportAddition } from "../item.js";

export async function run(typed: string | undefined, flags: ItemFlags): Promise<void> {
  const options = writeOptions(flags);
  // Nobody should answer questions to learn that there is no project here.
  await readProject(options);
  const name = await readName(flags, typed, "review_invoice");
  const description = await readDescription(flags);
  const input = await readFields(flags, flags.input, "--input", "What are its arguments?");
  reportAddition(flags, await addPrompt({ name, description, input }, options), "the prompt");
}
