import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { runAddCommand } from "../clients/claude-code.js";
import { clients } from "../clients/clients.js";
import type { Connection } from "../clients/entry.js";
import { isShortLived, lastingPath } from "../clients/interpreter.js";
import { isOurs } from "../clients/ownership.js";
import { planRegistration, type PlannedRegistration, userFile } from "../clients/register.js";
import {
  askForSettings,
  checkArguments,
  checkNames,
  checkValues,
  missingText,
  type Setting,
} from "../clients/settings.js";
import { envFileOf, type Transport, transportsOf } from "../core/answers.js";
import type { ClientName, Scope } from "../core/client-names.js";
import { UsageError } from "../core/errors.js";
import { serverNameFrom } from "../core/names.js";
import type { Change, Plan } from "../core/plan.js";
import type { Project } from "../project/project.js";
import { applyPlan } from "../system/apply.js";
import { withLock } from "../system/lock.js";
import { findProject, requireProject } from "../project/find.js";
import { mcpGenCommand } from "../system/self.js";
import { transaction, type TransactionOptions } from "../system/transaction.js";
import { removeTemporary } from "../system/write.js";
import { getEnv, setEnv } from "../project/env.js";
import { realPath } from "../system/files.js";
import { findForeign, manifests, targetOf } from "../targets/registry.js";

export interface RegisterOptions {
  scope?: Scope;
  transport?: Transport;
  name?: string;
  url?: string;
  replace?: boolean;
  /** For a stdio server. Relative paths in them are meant from `cwd`. */
  env?: Record<string, string>;
  args?: string[];
  cwd?: string;
  /** Gives values for required settings that have none, or throws. Without it, a note names them. */
  supply?(missing: Setting[]): Promise<Record<string, string>>;
}

/** A server, as far as a client needs to know it. */
export interface Server {
  root: string;
  name: string;
  /** The first is the default. */
  transports: Transport[];
  script: string | undefined;
  /** The program that runs `script`. A binary has none. */
  interpreter: string | undefined;
  args: string[];
  /** Absent for a server that we did not generate. */
  project?: Project;
  /** Absent until the built server has been asked, and if it cannot say. */
  settings?: Setting[];
  url: string | undefined;
  needsToken: boolean;
}

export function describeProject(project: Project): Server {
  const { root, answers } = project;
  const setting = (name: string) => process.env[name] || getEnv(project, name) || undefined;
  const host = setting("MCP_HOST")?.replace(/^(0\.0\.0\.0|::)$/, "") || "127.0.0.1";
  const listening = `http://${host.includes(":") ? `[${host}]` : host}:${setting("PORT") ?? 3000}`;
  // With OAuth, a client compares this URL with the one that the server announces, so spell it alike.
  const url = (setting("MCP_PUBLIC_URL") ?? listening).replace(/\/+$/, "");
  const { entry, interpreter } = targetOf(answers).toolchain(answers);
  return {
    root,
    project,
    name: answers.serverName,
    transports: transportsOf(answers),
    script: entry,
    interpreter,
    args: ["stdio"],
    url: URL.parse(url)?.pathname === "/" ? `${url}/mcp` : url,
    needsToken: ["token", "custom"].includes(setting("MCP_AUTH")?.toLowerCase() ?? answers.auth),
  };
}

/** The server around `cwd`. Of one that we did not generate, its manifest is all we know. */
export async function findServer(cwd: string): Promise<Server> {
  const project = findProject(cwd, manifests);
  if (project) return describeProject(project);
  const { root, part } = await findForeign(cwd);
  const { name, entry, interpreter } = part.describe(root);
  return {
    root,
    name: serverNameFrom(name),
    transports: ["stdio", "http"],
    script: entry,
    interpreter,
    args: [],
    url: undefined,
    needsToken: false,
  };
}

/** Refuses what no server could make work, so that creation can ask before it writes. */
export function checkClient(name: ClientName, transport: Transport, scope?: Scope): void {
  const { label, http, projectFile } = clients[name];
  if (transport === "http" && !http) {
    throw new UsageError(
      `${label}'s config file takes stdio servers only. Register the stdio transport, or deploy the server and add its public URL under Settings > Connectors.`,
    );
  }
  if (scope === "project" && !projectFile) {
    throw new UsageError(`${label} reads no project file. Use --scope user.`);
  }
}

function connect(server: Server, name: string, options: RegisterOptions): Connection {
  const { root, script, args } = server;
  const transport = options.transport ?? (options.url ? "http" : server.transports[0]!);
  if (!server.transports.includes(transport)) {
    if (server.project?.answers.platform === "workers") {
      throw new UsageError("A Worker serves only HTTP. Leave out --transport.");
    }
    throw new UsageError(
      `This server has no ${transport} transport. Add it with: ${mcpGenCommand()} upgrade --transport both`,
    );
  }
  if (transport === "stdio") {
    if (options.url) throw new UsageError("--url goes with --transport http, not stdio.");
    const interpreter = server.interpreter && lastingPath(server.interpreter);
    if (script) return { transport, interpreter, root, script, args };
    throw new UsageError(
      `${join(root, "package.json")} has no single "bin" and no "main" that starts the server. Add one, or pass --url.`,
    );
  }
  if (options.args?.length || Object.keys(options.env ?? {}).length) {
    throw new UsageError(
      "--env and arguments go with stdio: a client does not start an HTTP server. Give them where you start it.",
    );
  }
  const url = options.url ?? server.url;
  if (!url) throw new UsageError("Pass --url, the address at which this server answers.");
  // The URL is not repeated: a secret in it is one reason to refuse it.
  if (!URL.canParse(url) || !/^https?:\/\/[^\s@?#$]+$/i.test(url)) {
    throw new UsageError(
      `${options.url ? "--url" : "MCP_PUBLIC_URL"} must be an http(s) URL without a password or a query, such as https://notes.example.com/mcp.`,
    );
  }
  const variable = `${name.toUpperCase().replaceAll("-", "_")}_MCP_TOKEN`;
  return { transport, url, tokenVariable: server.needsToken ? variable : undefined };
}

export interface RegisterPlan {
  plan: Plan;
  steps: PlannedRegistration[];
  /** What is left to do, whichever the client. */
  notes: string[];
  /** The required settings that some client would not give the server. */
  missing: Setting[];
}

const scopeOf = (client: ClientName, { scope }: RegisterOptions): Scope =>
  scope ?? (clients[client].projectFile ? "project" : "user");

/** Drops a leading "stdio", which the entry of a generated server has already. */
const argumentsOf = ({ project }: Server, { args = [] }: RegisterOptions): string[] =>
  project && args[0] === "stdio" ? args.slice(1) : args;

function planRegister(server: Server, names: ClientName[], options: RegisterOptions): RegisterPlan {
  const { root } = server;
  const name = options.name ?? server.name;
  if (name !== serverNameFrom(name)) {
    throw new UsageError(`Not all clients accept --name "${name}". Try ${serverNameFrom(name)}.`);
  }
  const connection = connect(server, name, options);
  const { project, settings } = server;
  const { env = {}, cwd = root } = options;
  const args = argumentsOf(server, options);
  if (settings) checkArguments(args, settings);
  if (settings) checkNames(env, settings);
  const given = { env, args, cwd, settings, readsEnvFile: Boolean(project) };
  const steps = names.map((client) => {
    checkClient(client, connection.transport, options.scope);
    const scope = scopeOf(client, options);
    return planRegistration({
      client,
      scope,
      name,
      root,
      connection,
      given,
      isOurs: (present) => isOurs(present, server, scope, connection),
      replace: options.replace,
    });
  });

  const notes: string[] = [];
  if (connection.transport === "http") {
    notes.push(`The client does not start an HTTP server: keep it running at ${connection.url}.`);
    if (connection.tokenVariable) {
      notes.push(
        `Set ${connection.tokenVariable} in the client's environment to a token from MCP_AUTH_TOKENS in ${envFileOf(server.project?.answers ?? {})} (the part after "user:").`,
      );
    }
  } else if (!existsSync(join(root, connection.script))) {
    notes.push(`${connection.script} does not exist yet: build the project first.`);
  } else if (project && !settings) {
    notes.push("Required settings were not checked: the built server does not answer --describe.");
  }
  const program = connection.transport === "stdio" && connection.interpreter;
  if (program && isShortLived(program) && names.some((each) => scopeOf(each, options) === "user")) {
    notes.push(`${program} belongs to one version: register again after you remove that version.`);
  }

  const isMissing = ({ name, required }: Setting): boolean =>
    required &&
    !getEnv(project!, name) &&
    steps.some(({ gives, saved }) => !gives.includes(name) && !saved[name]);
  const missing = settings?.filter(isMissing) ?? [];
  if (missing.length > 0) notes.push(missingText(missing));
  const changes = [...envChanges(root, steps), ...steps.flatMap((step) => step.changes)];
  return { plan: { root, changes }, steps, notes, missing };
}

function envChanges(root: string, steps: PlannedRegistration[]): Change[] {
  const secrets = steps.flatMap(({ saved }) => Object.entries(saved));
  if (secrets.length === 0) return [];
  // Read anew, since another command may have changed .env while this one waited.
  const project = requireProject(root, manifests);
  for (const [name, value] of secrets) setEnv(project, name, value);
  return project.files.changes();
}

const commandOf = ({ root, script, interpreter }: Server): string[] => [
  ...(interpreter ? [lastingPath(interpreter)] : []),
  join(root, script!),
];

/** Asks a built stdio server of ours what it must be given. */
async function withSettings(server: Server, options: RegisterOptions): Promise<Server> {
  const connection = connect(server, server.name, options);
  if (!server.project || connection.transport !== "stdio") return server;
  const { root, script } = connection;
  if (!existsSync(join(root, script))) return server;
  return { ...server, settings: await askForSettings(commandOf(server), root) };
}

async function applyRegister({ plan, steps }: RegisterPlan): Promise<void> {
  // The step that is likeliest to fail goes first, while nothing is written yet.
  for (const { command } of steps) if (command) await runAddCommand(command);
  // No file depends on another, so after a kill it is enough to run the command again.
  for (const change of plan.changes) {
    if (change.action !== "delete") removeTemporary(resolve(plan.root, change.path), [change.text]);
  }
  applyPlan(plan);
}

/** Writes the entries, while other commands wait: other projects share the user's files. */
export async function register(
  found: Server,
  names: ClientName[],
  typed: RegisterOptions & TransactionOptions,
): Promise<RegisterPlan> {
  const server = await withSettings(found, typed);
  const { missing } = planRegister(server, names, typed);
  const supplied = missing.length > 0 ? await typed.supply?.(missing) : {};
  const options = { ...typed, env: { ...typed.env, ...supplied } };
  // Plan once without locks, so that a refusal creates no folder.
  const preview = planRegister(server, names, options);
  if (server.settings) {
    const given = { env: options.env, args: argumentsOf(server, options) };
    await checkValues(commandOf(server), server.root, given, server.settings);
  }
  if (options.dryRun) return preview;

  const inUserScope = names.filter((client) => scopeOf(client, options) === "user");
  const files = inUserScope.map(userFile).map(realPath);
  // Locks are always taken in one order, so that two commands cannot deadlock.
  const locks = [...new Set(files)].sort().map((file) => `${file}.mcp-gen.lock`);
  async function write([lock, ...others]: string[]): Promise<RegisterPlan> {
    if (lock) return withLock(lock, options, () => write(others));
    const planned = planRegister(server, names, options);
    await applyRegister(planned);
    return planned;
  }
  const savesSecret = preview.steps.some(({ saved }) => Object.keys(saved).length > 0);
  if (inUserScope.length === names.length && !savesSecret) return write(locks);
  return transaction(server.root, options, () => write(locks));
}
