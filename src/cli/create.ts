import { type CreateRequest, draftProject } from "../commands/create.js";
import { setUp, type Step } from "../commands/set-up.js";
import { type AnswerFlags, answersFrom } from "../core/answers.js";
import { InterruptedError, UsageError } from "../core/errors.js";
import { checkPackageName } from "../core/package-name.js";
import { projectPlan } from "../core/project.js";
import { parseToolList } from "../core/tool-list.js";
import { interruption } from "../system/interrupt.js";
import { chooseClients, readClients, registerCreated } from "./create-register.js";
import { changeDirectory, nextCommands, stepLabel, stepText, summary } from "./create-report.js";
import { editFolder } from "./editing.js";
import { type CommonFlags, finish, isInteractive, planFields, planText, say } from "./frame.js";
import { checkImportFlags, type ImportFlags, runImport } from "./import-openapi.js";
import { progress } from "./progress.js";

interface CreateFlags extends CommonFlags, AnswerFlags, ImportFlags {
  openapi?: string;
  name?: string;
  tools?: string;
  register?: string;
  install: boolean;
  smoke: boolean;
  git: boolean;
}

async function readRequest(typed: string | undefined, flags: CreateFlags): Promise<CreateRequest> {
  const answers = answersFrom(flags);
  if (flags.name !== undefined) answers.packageName = checkPackageName(flags.name);
  checkImportFlags(flags);
  readClients(flags);
  const list = flags.tools ?? (flags.openapi === undefined ? undefined : "none");
  const tools = list === undefined ? undefined : parseToolList(list);
  const directory = typed?.trim() || undefined;
  const given = { directory, answers, tools, storeUrl: flags.storeUrl };
  if (isInteractive(flags)) return (await import("./create-questions.js")).askForProject(given);
  if (!directory) {
    throw new UsageError(
      "The directory is missing. Give it first, as in: create-mcp-server my-server",
    );
  }
  return { ...given, directory, tools: tools ?? parseToolList("shop") };
}

const commandList = (commands: string[]): string => commands.map((line) => `  ${line}`).join("\n");

export async function create(directory: string | undefined, flags: CreateFlags): Promise<void> {
  const request = await readRequest(directory, flags);
  const project = await draftProject(request);
  const { answers, notes } = project;
  const imported = flags.openapi ? await runImport(project, flags.openapi, flags) : undefined;
  const clients = await chooseClients(flags, project);
  const plan = projectPlan(project);
  if (interruption.aborted) throw new InterruptedError("Interrupted. Nothing was written.");
  await editFolder(plan.root, flags, (save) => save(plan));

  const { sets, own } = request.tools;
  const tools = [...sets, ...own.map(({ name, kind }) => `${name}:${kind}`)];
  if (imported) tools.push(`from ${imported.report.api}`);
  say(flags, `\n${summary(project, tools)}\n`);
  if (imported) say(flags, `${imported.text}\n`);
  const result = { ...planFields(flags, plan), answers, notes, openapi: imported?.report };
  if (flags.dryRun) {
    const { ok, fields } = await registerCreated(flags, project, clients);
    return finish(flags, { ok, ...result, ...fields, steps: [], next: [] }, planText(flags, plan));
  }

  const lines = progress(flags);
  lines.end("done", `${plan.changes.length} files written`);
  const { steps, smoke } = await setUp(project, {
    ...flags,
    onStart: (name) => lines.start(stepLabel(name, answers)),
    onEnd: (step) => lines.end(step.status, stepText(step, answers)),
  }).catch((error) => {
    lines.clear();
    if (!interruption.aborted) throw error;
    const redo: Step[] = (["install", "build"] as const).map((name) => ({
      name,
      status: "skipped",
    }));
    const next = nextCommands(project, redo);
    throw new InterruptedError(
      `Interrupted. All the project's files are in ${project.root}, but it may not be installed or built. To finish:\n${commandList(next)}`,
      { ...result, next },
    );
  });
  if (smoke) say(flags, (await import("./check-report.js")).formatSmoke(smoke));

  const broken = steps.some(({ status }) => status === "failed");
  const registered = await registerCreated(flags, project, clients, broken);
  const ok = !broken && registered.ok;
  const next = nextCommands(project, steps);
  next.splice(broken ? next.length : changeDirectory(project.root).length, 0, ...registered.next);
  const heading = ok ? "Next:" : "The project was kept. Once the cause is mended:";
  const unset = imported?.report.settings.join(", ");
  const reminder = unset ? [`The API's credentials go in .env: ${unset}.`] : [];
  const text = ["", ...notes, ...reminder, heading, commandList(next)].join("\n");
  finish(flags, { ok, ...result, ...registered.fields, steps, smoke, next }, text);
}
