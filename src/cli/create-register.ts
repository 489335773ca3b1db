import { transportsOf } from "../core/answers.js";
import { type ClientName, parseClients } from "../core/client-names.js";
import { CommandError, InterruptedError } from "../core/errors.js";
import type { Project } from "../core/project.js";
import { mcpGenCommand } from "../system/self.js";
import { type CommonFlags, isInteractive, say, writeOptions } from "./frame.js";

type Flags = CommonFlags & { register?: string };

export const readClients = ({ register }: Flags): ClientName[] | undefined =>
  register === undefined
    ? undefined
    : register === "none"
      ? []
      : parseClients("--register", register);

/** The last question of creation. A client that cannot reach the server is refused before any write. */
export async function chooseClients(flags: Flags, { answers }: Project): Promise<ClientName[]> {
  const transport = transportsOf(answers)[0]!;
  const given = readClients(flags);
  if (given) {
    const { checkClient } = await import("../commands/register.js");
    for (const name of given) checkClient(name, transport);
    return given;
  }
  if (!isInteractive(flags)) return [];
  const { clients } = await import("../clients/clients.js");
  const { askChoices } = await import("./ask.js");
  const hints = Object.entries(clients)
    .filter(([, client]) => transport === "stdio" || client.http)
    .map(([name, client]) => [name, client.projectFile ?? "its own file, outside the project"]);
  return askChoices<ClientName>("Add it to a client's config?", Object.fromEntries(hints), []);
}

interface Registered {
  ok: boolean;
  fields?: object;
  /** The command that makes up for a registration that did not happen. */
  next: string[];
}

/** Registers a new project unless it is `broken`. A failure here is reported, and keeps the project. */
export async function registerCreated(
  flags: Flags,
  project: Project,
  names: ClientName[],
  broken = false,
): Promise<Registered> {
  if (names.length === 0) return { ok: true, next: [] };
  const failed = { ok: false, next: [`${mcpGenCommand()} register ${names.join(",")}`] };
  if (broken) return failed;
  const { describeProject, register } = await import("../commands/register.js");
  const { registerFields, registerText } = await import("./register-report.js");
  try {
    const planned = await register(describeProject(project), names, writeOptions(flags));
    say(flags, `\n${registerText(planned, flags.dryRun)}`);
    return { ok: true, fields: registerFields(planned), next: [] };
  } catch (error) {
    if (!(error instanceof CommandError) || error instanceof InterruptedError) throw error;
    say(flags, `\nNot registered: ${error.message}`);
    return { ...failed, fields: { ...error.details, error: error.message } };
  }
}
