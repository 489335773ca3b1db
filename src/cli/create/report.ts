import { relative } from "node:path";
import type { CreateOptions, CreateRequest, Creation, Written } from "../../commands/create.js";
import type { Step, StepName } from "../../commands/set-up.js";
import { type Answers, envFileOf } from "../../core/answers.js";
import { CommandError, InterruptedError } from "../../core/errors.js";
import { shellWord } from "../../core/text.js";
import type { Project } from "../../project/project.js";
import { interruption } from "../../system/interrupt.js";
import { mcpGenCommand } from "../../system/self.js";
import { targetOf } from "../../targets/registry.js";
import { type CommonFlags, finish, planFields, planText, say } from "../frame.js";
import { progress } from "../progress.js";

const commandsOf = (answers: Answers) => targetOf(answers).toolchain(answers).commands;

const stepLabel = (name: StepName, answers: Answers): string =>
  ({ ...commandsOf(answers), git: "git init", smoke: "Inspector smoke test" })[name];

function stepText({ name, status, ms = 0, detail }: Step, answers: Answers): string {
  const label = stepLabel(name, answers);
  if (status === "skipped") return `${label} skipped: ${detail}`;
  if (status === "failed") return `${label} failed${detail ? `:\n${detail}` : ""}`;
  return ms < 500 ? label : `${label} (${(ms / 1000).toFixed(1)} s)`;
}

/** Every answer, since a default that nobody was asked about must be seen. */
function summary({ root, answers }: Project, tools: string[]): string {
  const rows = {
    directory: root,
    package: answers.packageName,
    "server name": answers.serverName,
    ...(answers.platform && { platform: answers.platform }),
    transport: answers.transport,
    store: answers.store,
    ...(answers.transport !== "stdio" && { auth: answers.auth }),
    ...(answers.features && { features: answers.features.join(", ") }),
    tools: tools.join(", ") || "none",
    manager: targetOf(answers).toolchain(answers).manager,
  };
  return Object.entries(rows)
    .map(([name, value]) => `  ${name.padEnd(12)} ${value}`)
    .join("\n");
}

function changeDirectory(root: string): string[] {
  const path = relative(process.cwd(), root);
  return path ? [`cd ${shellWord(/^(-|\.\.)/.test(path) ? root : path)}`] : [];
}

function nextCommands({ root, answers }: Project, steps: Step[]): string[] {
  const cd = changeDirectory(root);
  const missing = steps.filter(
    ({ name, status }) => (name === "install" || name === "build") && status !== "done",
  );
  if (missing[0]) return [...cd, ...missing.map(({ name }) => stepLabel(name, answers))];
  if (steps.some(({ status }) => status === "failed")) return [...cd, `${mcpGenCommand()} check`];
  return [...cd, `${mcpGenCommand()} add-tool`, commandsOf(answers).dev];
}

const commandList = (commands: string[]): string => commands.map((line) => `  ${line}`).join("\n");

const fieldsOf = (flags: CommonFlags, { project, plan, notes, imported }: Written) => ({
  ...planFields(flags, plan),
  answers: project.answers,
  notes,
  openapi: imported,
});

/** Prints how the registration went, and gives its JSON fields. */
async function reportRegistration(flags: CommonFlags, { registered }: Creation): Promise<object> {
  if (!registered) return {};
  if (registered instanceof CommandError) {
    say(flags, `\nNot registered: ${registered.message}`);
    return { ...registered.details, error: registered.message };
  }
  const { registerFields, registerText } = await import("../register/report.js");
  say(flags, `\n${registerText(registered, flags.dryRun)}`);
  return registerFields(registered);
}

async function reportEnd(flags: CommonFlags, creation: Creation): Promise<void> {
  const { project, plan, notes, imported, steps, smoke, clients, registered } = creation;
  if (smoke) say(flags, (await import("../check/report.js")).formatSmoke(smoke));
  const fields = { ...fieldsOf(flags, creation), ...(await reportRegistration(flags, creation)) };
  const isBroken = steps.some(({ status }) => status === "failed");
  const isUnregistered = clients.length > 0 && (!registered || registered instanceof CommandError);
  const ok = !isBroken && !isUnregistered;
  if (flags.dryRun) return finish(flags, { ok, ...fields, steps, next: [] }, planText(flags, plan));

  const next = nextCommands(project, steps);
  if (isUnregistered) {
    const place = isBroken ? next.length : changeDirectory(project.root).length;
    next.splice(place, 0, `${mcpGenCommand()} register ${clients.join(",")}`);
  }
  const heading = ok ? "Next:" : "The project was kept. Once the cause is mended:";
  const unset = imported?.settings.join(", ");
  const reminder = unset
    ? [`The API's credentials go in ${envFileOf(project.answers)}: ${unset}.`]
    : [];
  const text = ["", ...notes, ...reminder, heading, commandList(next)].join("\n");
  finish(flags, { ok, ...fields, steps, smoke, next }, text);
}

/** Tells the user of a creation as it goes, and of how it ends. */
export async function reporter(flags: CommonFlags, request: CreateRequest) {
  const importReport = request.openapi && (await import("../import-openapi/report.js"));
  const lines = progress(flags);
  let written: Written | undefined;

  const events: Pick<CreateOptions, "onWritten" | "onStart" | "onEnd"> = {
    onWritten(event) {
      const { project, plan, imported } = (written = event);
      const { sets, own } = request.tools;
      const tools = [
        ...sets,
        ...own.map(({ name, kind, effect }) => [name, kind, effect].filter(Boolean).join(":")),
      ];
      if (imported) tools.push(`from ${imported.api}`);
      say(flags, `\n${summary(project, tools)}\n`);
      if (imported) say(flags, `${importReport!.importText(imported)}\n`);
      if (!flags.dryRun) lines.end("done", `${plan.changes.length} files written`);
    },
    onStart: (name) => lines.start(stepLabel(name, written!.project.answers)),
    onEnd: (step) => lines.end(step.status, stepText(step, written!.project.answers)),
  };

  /** After Ctrl-C, says how to finish a project that is already on disk. */
  function interrupted(error: unknown): never {
    lines.clear();
    if (!interruption.aborted || !written || flags.dryRun) throw error;
    const { root, answers } = written.project;
    const { install, build } = commandsOf(answers);
    const next = [...changeDirectory(root), install, build];
    throw new InterruptedError(
      `Interrupted. All the project's files are in ${root}, but it may not be installed or built. To finish:\n${commandList(next)}`,
      { ...fieldsOf(flags, written), next },
    );
  }

  return { events, interrupted, end: (creation: Creation) => reportEnd(flags, creation) };
}
