import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { runAddCommand } from "../clients/claude-code.js";
import { clients } from "../clients/clients.js";
import type { Connection } from "../clients/entry.js";
import { isOurs } from "../clients/ownership.js";
import { planRegistration, type PlannedRegistration, userFile } from "../clients/register.js";
import { transportsOf } from "../core/answers.js";
import type { ClientName, Scope } from "../core/client-names.js";
import { UsageError } from "../core/errors.js";
import { serverNameFrom } from "../core/names.js";
import type { Plan } from "../core/plan.js";
import type { Project } from "../project/project.js";
import { applyPlan } from "../system/apply.js";
import { withLock } from "../system/lock.js";
import { findProject } from "../project/find.js";
import { mcpGenCommand } from "../system/self.js";
import { transaction, type TransactionOptions } from "../system/transaction.js";
import { removeTemporary } from "../system/write.js";
import { getEnv } from "../project/env.js";
import { findForeign, manifests, targetOf } from "../targets/registry.js";

export type Transport = Connection["transport"];

export interface RegisterOptions {
  scope?: Scope;
  transport?: Transport;
  name?: string;
  url?: string;
  replace?: boolean;
}

/** A server, as far as a client needs to know it. */
export interface Server {
  root: string;
  name: string;
  /** The first is the default. */
  transports: Transport[];
  script: string | undefined;
  args: string[];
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
  return {
    root,
    name: answers.serverName,
    transports: transportsOf(answers),
    script: targetOf(answers).toolchain(answers).entry,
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
  const { name, entry } = part.describe(root);
  return {
    root,
    name: serverNameFrom(name),
    transports: ["stdio", "http"],
    script: entry,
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
    throw new UsageError(
      `This server has no ${transport} transport. Add it with: ${mcpGenCommand()} upgrade --transport both`,
    );
  }
  if (transport === "stdio") {
    if (options.url) throw new UsageError("--url goes with --transport http, not stdio.");
    if (script) return { transport, node: process.execPath, root, script, args };
    throw new UsageError(
      `${join(root, "package.json")} has no single "bin" and no "main" that starts the server. Add one, or pass --url.`,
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
}

const scopeOf = (client: ClientName, { scope }: RegisterOptions): Scope =>
  scope ?? (clients[client].projectFile ? "project" : "user");

function planRegister(server: Server, names: ClientName[], options: RegisterOptions): RegisterPlan {
  const { root } = server;
  const name = options.name ?? server.name;
  if (name !== serverNameFrom(name)) {
    throw new UsageError(`Not all clients accept --name "${name}". Try ${serverNameFrom(name)}.`);
  }
  const connection = connect(server, name, options);
  const steps = names.map((client) => {
    checkClient(client, connection.transport, options.scope);
    const scope = scopeOf(client, options);
    return planRegistration({
      client,
      scope,
      name,
      root,
      connection,
      isOurs: (present) => isOurs(present, server, scope, connection),
      replace: options.replace,
    });
  });

  const notes: string[] = [];
  if (connection.transport === "http") {
    notes.push(`The client does not start an HTTP server: keep it running at ${connection.url}.`);
    if (connection.tokenVariable) {
      notes.push(
        `Set ${connection.tokenVariable} in the client's environment to a token from MCP_AUTH_TOKENS in .env (the part after "user:").`,
      );
    }
  } else if (!existsSync(join(root, connection.script))) {
    notes.push(`${connection.script} does not exist yet: build the project first.`);
  }
  return { plan: { root, changes: steps.flatMap((step) => step.changes) }, steps, notes };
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
  server: Server,
  names: ClientName[],
  options: RegisterOptions & TransactionOptions,
): Promise<RegisterPlan> {
  // Plan once without locks, so that a refusal creates no folder.
  const preview = planRegister(server, names, options);
  if (options.dryRun) return preview;

  const inUserScope = names.filter((client) => scopeOf(client, options) === "user");
  const files = inUserScope
    .map(userFile)
    .map((file) => (existsSync(file) ? realpathSync(file) : file));
  // Locks are always taken in one order, so that two commands cannot deadlock.
  const locks = [...new Set(files)].sort().map((file) => `${file}.mcp-gen.lock`);
  async function write([lock, ...others]: string[]): Promise<RegisterPlan> {
    if (lock) return withLock(lock, options, () => write(others));
    const planned = planRegister(server, names, options);
    await applyRegister(planned);
    return planned;
  }
  if (inUserScope.length === names.length) return write(locks);
  return transaction(server.root, options, () => write(locks));
}
