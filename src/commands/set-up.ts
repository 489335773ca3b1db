import { spawnSync } from "node:child_process";
import type { SmokeReport } from "../check/smoke.js";
import { CommandError, InterruptedError } from "../core/errors.js";
import type { Project } from "../project/project.js";
import { findUp } from "../system/files.js";
import { interruption } from "../system/interrupt.js";
import { mcpGenCommand } from "../system/self.js";
import { targetOf } from "../targets/registry.js";
import { runnableOf, unprovenAuth } from "./runnable.js";

export type StepName = "git" | "install" | "build" | "smoke";

export interface Step {
  name: StepName;
  status: "done" | "skipped" | "failed";
  ms?: number;
  /** Why it was skipped, or what it printed when it failed. */
  detail?: string;
}

export interface SetUpOptions {
  git: boolean;
  install: boolean;
  smoke: boolean;
  storeUrl?: string;
  onStart(name: StepName): void;
  onEnd(step: Step): void;
}

type Outcome = Pick<Step, "status" | "detail">;

const skipped = (detail: string): Outcome => ({ status: "skipped", detail });

const outcomeOf = ({ ok, output }: { ok: boolean; output: string }): Outcome =>
  ok ? { status: "done" } : { status: "failed", detail: output.split("\n").slice(-40).join("\n") };

async function initGit(root: string): Promise<Outcome> {
  if (findUp(".git", root)) return skipped("already in a repository");
  // spawnSync, because loading execa would take ten times as long as `git init` does.
  const { status, error, stderr } = spawnSync("git", ["init", "--quiet"], { cwd: root });
  // The project is of use without git, so this is no failure.
  if (status === 0) return { status: "done" };
  return skipped(error ? "git is not installed" : String(stderr).split("\n")[0]!);
}

/** Takes a written project through git init, install, build and the smoke test. */
export async function setUp(
  project: Project,
  options: SetUpOptions,
): Promise<{ steps: Step[]; smoke?: SmokeReport }> {
  const { root, answers } = project;
  const steps: Step[] = [];
  let smoke: SmokeReport | undefined;

  async function step(name: StepName, skip: string | false, work: () => Promise<Outcome>) {
    const failed = steps.find(({ status }) => status === "failed");
    const reason = skip || (failed && `${failed.name} failed`);
    let result: Step = { name, ...skipped(reason || "") };
    if (!reason) {
      options.onStart(name);
      const began = performance.now();
      const outcome = await work().catch((error): Outcome => {
        if (!(error instanceof CommandError) || error instanceof InterruptedError) throw error;
        return { status: "failed", detail: error.message };
      });
      interruption.throwIfAborted();
      result = { name, ...outcome, ms: Math.round(performance.now() - began) };
    }
    steps.push(result);
    options.onEnd(result);
  }

  const noInstall = !options.install && "--no-install";
  const noSmoke = noInstall || (!options.smoke && "--no-smoke");
  const target = targetOf(answers);
  const toolchain = target.toolchain(answers);
  // The Inspector is fetched while the install runs.
  const giveUp = new AbortController();
  const fetcher = noSmoke ? undefined : await import("../check/inspector-cache.js");
  const inspector = fetcher?.fetchInspector({ signal: giveUp.signal });

  try {
    await step("git", !options.git && "--no-git", () => initGit(root));
    await step("install", noInstall, async () => outcomeOf(await toolchain.run("install", root)));
    await step("build", noInstall, async () => outcomeOf(await toolchain.run("build", root)));
    await step("smoke", noSmoke, async () => {
      const { smokeTest } = await import("../check/smoke.js");
      smoke = await smokeTest({
        inspector: inspector!,
        ...runnableOf(project),
        storeUrl: options.storeUrl,
        call: target.items.smokeCall(project),
        mcpGen: mcpGenCommand(),
      });
      smoke.notes.push(...unprovenAuth(project));
      return { status: smoke.ok ? "done" : "failed" };
    });
  } finally {
    giveUp.abort();
    await inspector?.catch(() => {});
  }
  return { steps, smoke };
}
