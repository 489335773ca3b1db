import { addTool } from "../../commands/add-item.js";
import { readProjectIfOurs } from "../../commands/editing.js";
import { writeOptions } from "../frame.js";
import { reportAddition } from "../item.js";
import { type AddToolFlags, readTool } from "./ask.js";

export async function run(typed: string | undefined, flags: AddToolFlags): Promise<void> {
  const options = writeOptions(flags);
  const project = await readProjectIfOurs(options);
  if (!project) {
    const { runForeign } = await import("./foreign.js");
    return runForeign(flags, (serverName) => readTool(typed, flags, serverName));
  }
  const request = await readTool(typed, flags, project.answers.serverName);
  const { kind } = request;
  const what = kind === "handle" ? "tools for the handle" : `the ${kind} tool`;
  reportAddition(flags, await addTool(request, options), what, { kind });
}
