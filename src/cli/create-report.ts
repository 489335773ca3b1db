import { relative } from "node:path";
import type { Step, StepName } from "../commands/set-up.js";
import type { Answers } from "../core/answers.js";
import type { Project } from "../core/project.js";
import { shellWord } from "../core/text.js";
import { mcpGenCommand } from "../system/self.js";

export const stepLabel = (name: StepName, { packageManager }: Answers): string =>
  ({
    git: "git init",
    install: `${packageManager} install`,
    build: `${packageManager} run build`,
    smoke: "Inspector smoke test",
  })[name];

export function stepText({ name, status, ms = 0, detail }: Step, answers: Answers): string {
  const label = stepLabel(name, answers);
  if (status === "skipped") return `${label} skipped: ${detail}`;
  if (status === "failed") return `${label} failed${detail ? `:\n${detail}` : ""}`;
  return ms < 500 ? label : `${label} (${(ms / 1000).toFixed(1)} s)`;
}

/** Every answer, since a default that nobody was asked about must be seen. */
export function summary({ root, answers }: Project, tools: string[]): string {
  const rows = {
    directory: root,
    package: answers.packageName,
    "server name": answers.serverName,
    transport: answers.transport,
    store: answers.store,
    ...(answers.transport !== "stdio" && { auth: answers.auth }),
    tools: tools.join(", ") || "none",
    manager: answers.packageManager,
  };
  return Object.entries(rows)
    .map(([name, value]) => `  ${name.padEnd(12)} ${value}`)
    .join("\n");
}

export function changeDirectory(root: string): string[] {
  const path = relative(process.cwd(), root);
  return path ? [`cd ${shellWord(/^(-|\.\.)/.test(path) ? root : path)}`] : [];
}

export function nextCommands({ root, answers }: Project, steps: Step[]): string[] {
  const cd = changeDirectory(root);
  const missing = steps.filter(
    ({ name, status }) => (name === "install" || name === "build") && status !== "done",
  );
  if (missing[0]) return [...cd, ...missing.map(({ name }) => stepLabel(name, answers))];
  if (steps.some(({ status }) => status === "failed")) return [...cd, `${mcpGenCommand()} check`];
  const script = answers.transport === "stdio" ? "inspect" : "dev";
  return [...cd, `${mcpGenCommand()} add-tool`, `${answers.packageManager} run ${script}`];
}
