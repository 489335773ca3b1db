// Finds the server that `list` or `call` is meant for, and starts it if it is this project.
import { type Address, failure } from "../call/connect.js";
import { patience } from "../check/limits.js";
import { inSandbox } from "../check/sandbox.js";
import type { Endpoint } from "../check/wire/http.js";
import { StepError, UsageError } from "../core/errors.js";
import { findProject } from "../project/find.js";
import type { Project } from "../project/project.js";
import { manifests, targetOf } from "../targets/registry.js";
import { changedSinceBuild } from "./built.js";
import { runnableOf } from "./runnable.js";

export interface ServerOptions {
  cwd: string;
  /** With neither of these two, it is the project around `cwd`. */
  command?: string[];
  endpoint?: Endpoint;
  /** What the caller holds when this project is started over HTTP. Over stdio it holds all. */
  scopes?: string[];
  notify(message: string): void;
}

async function buildIfChanged(project: Project, { notify }: ServerOptions): Promise<void> {
  if (!changedSinceBuild(project)) return;
  const toolchain = targetOf(project.answers).toolchain(project.answers);
  const { build, install } = toolchain.commands;
  notify(`… ${build}`);
  const { ok, output } = await toolchain.run("build", project.root);
  if (!ok) throw new StepError(`${build} failed (it needs ${install} first):\n${output}`);
}

/** A project runs on its real store, so that one call finds what an earlier one made. */
export async function reach<T>(
  options: ServerOptions,
  work: (address: Address) => Promise<T>,
): Promise<T> {
  const { cwd, command, endpoint, scopes } = options;
  if (endpoint) return work({ endpoint });
  if (command) return work({ command, cwd });
  const project = findProject(cwd, manifests);
  if (!project) {
    throw new UsageError(
      "This is no project made by create-mcp-server, so name the server: add --url URL, or -- COMMAND ARGS.",
    );
  }
  await buildIfChanged(project, options);
  const runnable = runnableOf(project);
  if (runnable.transports.includes("stdio")) {
    return work({ command: [...runnable.command, "stdio"], cwd: runnable.cwd });
  }
  // A throwaway token names the same user every time, which a throwaway issuer would not.
  const auth = runnable.auth === "none" ? "none" : "token";
  if (auth === "none" && scopes?.length) {
    throw new UsageError("--scope needs auth: without it, no caller over HTTP holds a scope.");
  }
  return inSandbox({ ...runnable, auth, scopes }, async (sandbox) => {
    // An empty setting gives way to .env.
    const server = await sandbox.startHttp(process.env.MCP_STORE_URL ?? "");
    await server.ready(patience.timeout).catch((error: unknown) => {
      throw failure("Cannot start the server", error, server.stderr());
    });
    const { url, headers, stderr } = server;
    const scopeAdvice =
      auth === "token" ? "If it is only for callers with a scope, add --scope NAME." : undefined;
    return work({ endpoint: { url: new URL(url), headers }, log: stderr, scopeAdvice });
  });
}
