import { clients } from "../../clients/clients.js";
import { snippet } from "../../clients/edit.js";
import type { RegisterPlan } from "../../commands/register.js";
import { commandLine } from "../../core/text.js";

export const registerFields = ({ steps, notes }: RegisterPlan) => ({
  registrations: steps.map(({ registration }) => ({
    ...registration,
    notes: [...notes, ...registration.notes],
  })),
});

const verbs = {
  added: ["added %s to", "would add %s to"],
  updated: ["updated %s in", "would update %s in"],
  unchanged: ["%s is already in", "%s is already in"],
} as const;

export function registerText({ steps, notes }: RegisterPlan, dryRun = false): string {
  const lines = steps.flatMap(({ registration, command }) => {
    const { name, file, status, entry } = registration;
    const client = clients[registration.client];
    const heading = `${client.label}: ${verbs[status][dryRun ? 1 : 0].replace("%s", name)} ${file}`;
    const shown = dryRun ? [command ? commandLine(command) : snippet(client, name, entry)] : [];
    return [heading, ...shown, ...registration.notes.map((note) => `  ${note}`)];
  });
  return [...lines, ...notes].join("\n");
}
