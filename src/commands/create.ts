import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { getUserAgent } from "package-manager-detector/detect";
import type { SmokeReport } from "../check/smoke.js";
import type { ClientName } from "../core/client-names.js";
import { Draft } from "../core/draft.js";
import { CommandError, InterruptedError } from "../core/errors.js";
import type { Plan } from "../core/plan.js";
import { interruption } from "../system/interrupt.js";
import { type Answers, defaultAnswers, packageManagers, transportsOf } from "../core/answers.js";
import { serverNameFrom } from "../core/names.js";
import { packageNameFrom } from "../core/package-name.js";
import { newProject, type Project, projectPlan, writePristine } from "../project/project.js";
import type { ToolList } from "../core/tool-list.js";
import { plainText, styledLike } from "../core/text.js";
import { mergeRules } from "../project/merge.js";
import { readText } from "../system/files.js";
import { checkPlan } from "../system/apply.js";
import { manifest } from "../system/own-package.js";
import { isBeingWritten, transaction, type TransactionOptions } from "../system/transaction.js";
import { setUpAuth } from "../project/auth.js";
import { addEnvFile } from "../project/env.js";
import { setStoreUrl } from "../project/store-url.js";
import { checkAnswers, targetOf } from "../targets/registry.js";
import type { ImportOptions, ImportQuestions, ImportReport } from "./import-openapi/types.js";
import type { RegisterPlan } from "./register.js";
import { setUp, type SetUpOptions, type Step } from "./set-up.js";

export interface CreateRequest {
  directory: string;
  answers: Partial<Answers>;
  tools: ToolList;
  storeUrl?: string;
  openapi?: ImportOptions;
}

/** The folder, the package name and the server name that one piece of text stands for. */
export function locate(directory: string, givenName?: string) {
  const unscoped = /^@[^/\\]+\/([^/\\]+)$/.exec(directory)?.[1];
  const root = resolve(unscoped ?? directory);
  const packageName = givenName ?? packageNameFrom(unscoped ? directory : basename(root));
  return { root, packageName, serverName: serverNameFrom(packageName) };
}

function startingManager(): Answers["packageManager"] {
  const agent = getUserAgent()?.split("@")[0];
  return packageManagers.find((name) => name === agent) ?? "npm";
}

/** Some git clients put this in each new repository, so it is merged where others are refused. */
const attributesPath = ".gitattributes";

function emptyProject(directory: string, given: Partial<Answers>): Project {
  const { root, ...names } = locate(directory, given.packageName);
  const answers = {
    id: randomBytes(4).toString("hex"),
    ...names,
    description: "An MCP server.",
    ...defaultAnswers,
    packageManager: startingManager(),
    ...given,
  };
  const file = join(root, attributesPath);
  const attributes = existsSync(file) && !isBeingWritten(root) ? readText(file) : undefined;
  const files = new Draft((path) => (path === attributesPath ? attributes : undefined));
  return newProject(root, manifest.version, answers, files);
}

/** Gives a new project all its files but tools, resources, prompts and `.env`. */
function addSkeleton(project: Project): void {
  const target = targetOf(project.answers);
  const managed = target.managed.render(project);
  for (const [path, text] of [...managed, ...target.authorsFiles(project.answers)]) {
    const theirs = path === attributesPath ? project.files.read(path) : undefined;
    if (theirs === undefined) project.files.create(path, text);
    else project.files.write(path, styledLike(theirs, mergeRules("", plainText(theirs), text)));
  }
  writePristine(project, managed);
}

/** Refuses a folder in which even the smallest project would collide with something. */
export function checkDirectory(directory: string, language?: Answers["language"]): void {
  const smallest = { transport: "stdio", store: "memory", packageManager: "npm" } as const;
  const project = emptyProject(directory, { ...smallest, language });
  addSkeleton(project);
  // What a killed creation left there is undone before the write.
  if (!isBeingWritten(project.root)) checkPlan(projectPlan(project));
}

/** Refuses a platform that the flags or this machine rule out, whatever is answered later. */
export function checkPlatform(given: Partial<Answers>): void {
  if (given.platform) checkAnswers(emptyProject("my-server", given).answers);
}

/** A whole new project, in memory, and what the user must know before it will run. */
export async function draftProject(request: CreateRequest): Promise<Project & { notes: string[] }> {
  const project = emptyProject(request.directory, request.answers);
  checkAnswers(project.answers);
  const { items } = targetOf(project.answers);
  addEnvFile(project);
  const notes = [...setStoreUrl(project, request.storeUrl), ...setUpAuth(project)];
  addSkeleton(project);
  for (const set of request.tools.sets) items.addStarterSet(project, set);
  for (const tool of request.tools.own) await items.addTool(project, tool);
  return Object.assign(project, { notes });
}

/** A project whose files are on disk, or would be in a dry run. */
export interface Written {
  project: Project;
  plan: Plan;
  notes: string[];
  imported?: ImportReport;
}

export interface Creation extends Written {
  steps: Step[];
  smoke?: SmokeReport;
  clients: ClientName[];
  /** A refusal is reported, and keeps the project. Absent if no client was tried. */
  registered?: RegisterPlan | CommandError;
}

export interface CreateOptions extends TransactionOptions, SetUpOptions {
  importQuestions?: ImportQuestions;
  chooseClients(answers: Answers): Promise<ClientName[]>;
  onWritten(written: Written): void;
}

async function registerWith(
  project: Project,
  clients: ClientName[],
  options: TransactionOptions,
): Promise<Creation["registered"]> {
  if (clients.length === 0) return undefined;
  const { describeProject, register } = await import("./register.js");
  const { command, dryRun, notify } = options;
  return register(describeProject(project), clients, { command, dryRun, notify }).catch((error) => {
    if (error instanceof CommandError && !(error instanceof InterruptedError)) return error;
    throw error;
  });
}

/** Writes a project, sets it up and registers it. Whatever is refused, is refused before any write. */
export async function create(request: CreateRequest, options: CreateOptions): Promise<Creation> {
  const project = await draftProject(request);
  const { answers, notes } = project;
  const { checkInstalled } = targetOf(answers).toolchain(answers);
  if (options.install && !options.dryRun) await checkInstalled?.();
  const imported =
    request.openapi &&
    (await (
      await import("./import-openapi/index.js")
    ).importOpenApi(project, request.openapi, options.importQuestions));
  const clients = await options.chooseClients(answers);
  for (const name of clients)
    (await import("./register.js")).checkClient(name, transportsOf(answers)[0]!);

  const plan = projectPlan(project);
  if (interruption.aborted) throw new InterruptedError("Interrupted. Nothing was written.");
  await transaction(plan.root, options, (save) => save(plan));
  const written = { project, plan, notes, imported };
  options.onWritten(written);

  const { steps, smoke } = options.dryRun ? { steps: [] } : await setUp(project, options);
  const isBroken = steps.some(({ status }) => status === "failed");
  const registered = isBroken ? undefined : await registerWith(project, clients, options);
  return { ...written, steps, smoke, clients, registered };
}
