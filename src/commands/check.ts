import { existsSync } from "node:fs";
import { join } from "node:path";
import { fetchInspector } from "../check/inspector-cache.js";
import { patience } from "../check/limits.js";
import { type CheckReport, report, type ReportOptions } from "../check/report.js";
import type { Runnable } from "../check/sandbox.js";
import { type SmokeReport, smokeTest } from "../check/smoke.js";
import { surveyHttp } from "../check/survey-http.js";
import { surveyProject } from "../check/survey-project.js";
import { surveyStdio } from "../check/survey-stdio.js";
import type { ToolCall } from "../check/tool-list.js";
import type { Endpoint } from "../check/wire/http.js";
import { askForSettings } from "../clients/settings.js";
import { UsageError } from "../core/errors.js";
import { isNewer } from "../core/version.js";
import type { Project } from "../project/project.js";
import { manifest } from "../system/own-package.js";
import { interruption } from "../system/interrupt.js";
import { findProject } from "../project/find.js";
import { mcpGenCommand } from "../system/self.js";
import { manifests, targetOf } from "../targets/registry.js";
import { changedSinceBuild } from "./built.js";
import { runnableOf, unprovenAuth } from "./runnable.js";

export interface CheckOptions extends ReportOptions {
  cwd: string;
  /** With neither of these two, the project around `cwd` is checked. */
  command?: string[];
  endpoint?: Endpoint;
  call?: ToolCall;
  timeout?: number;
  /** The store that the smoke test connects to. */
  storeUrl?: string;
}

/** The runtime is source in the project and no package, so an audit of dependencies misses it. */
const staleRuntime = ({ version }: Project): string[] =>
  isNewer(manifest.version, version)
    ? [
        `Warning: this project's runtime is at version ${version}, and lacks the fixes of ${manifest.version}. An audit of dependencies does not cover it. Run mcp-gen upgrade.`,
      ]
    : [];

function builtProject(cwd: string): { project: Project; runnable: Runnable; notes: string[] } {
  const project = findProject(cwd, manifests);
  if (!project) {
    throw new UsageError(
      "This is no project made by create-mcp-server, so name the server: mcp-gen check -- COMMAND ARGS, or mcp-gen check --url URL.",
    );
  }
  const { root, answers } = project;
  const {
    entry,
    commands: { build },
  } = targetOf(answers).toolchain(answers);
  if (!existsSync(join(root, entry))) {
    throw new UsageError(`${join(root, entry)} is missing. Run ${build} first.`);
  }
  const changed = changedSinceBuild(project);
  const notes = changed
    ? [`${changed} has changed since the build that was checked. Run ${build}.`]
    : [];
  notes.push(...unprovenAuth(project), ...staleRuntime(project));
  return { project, runnable: runnableOf(project), notes };
}

export async function check(options: CheckOptions): Promise<CheckReport> {
  const { cwd, command, endpoint, call, timeout = patience.timeout } = options;
  const how = { call, patience: { ...patience, timeout } };
  if (endpoint || command) {
    const survey = await (endpoint
      ? surveyHttp(endpoint, how)
      : surveyStdio({ command: command ?? [], cwd }, how));
    interruption.throwIfAborted();
    return report([survey], options);
  }
  const { project, runnable, notes } = builtProject(cwd);
  const name = options.name ?? project.answers.serverName;
  const result = report(await surveyProject(runnable, how), { ...options, name });
  return { ...result, notes: [...result.notes, ...notes] };
}

/** Repeats the smoke test of the project's creation. */
export async function checkWithInspector({ cwd, storeUrl }: CheckOptions): Promise<SmokeReport> {
  const { project, runnable, notes } = builtProject(cwd);
  // The Inspector hands a stdio server only the variables that it is told to.
  const settings = (await askForSettings(runnable.command, runnable.cwd)) ?? [];
  const result = await smokeTest({
    ...runnable,
    env: Object.fromEntries(settings.map(({ name }) => [name, process.env[name] ?? ""])),
    inspector: fetchInspector(),
    call: targetOf(project.answers).items.smokeCall(project),
    storeUrl,
    mcpGen: mcpGenCommand(),
  });
  return { ...result, notes: [...result.notes, ...notes] };
}
