import { randomBytes } from "node:crypto";
import { basename, resolve } from "node:path";
import { getUserAgent } from "package-manager-detector/detect";
import { type Answers, defaultAnswers, packageManagers } from "../core/answers.js";
import { serverNameFrom } from "../core/names.js";
import { packageNameFrom } from "../core/package-name.js";
import { newProject, type Project, projectPlan } from "../core/project.js";
import type { ToolList } from "../core/tool-list.js";
import { checkPlan } from "../system/apply.js";
import { manifest } from "../system/own-package.js";
import { isBeingWritten } from "../system/transaction.js";
import { setUpAuth } from "../targets/typescript/auth.js";
import { addEnvFile } from "../targets/typescript/env.js";
import { addItem } from "../targets/typescript/items.js";
import { addSkeleton } from "../targets/typescript/managed.js";
import { ownToolItem } from "../targets/typescript/own-items.js";
import { addStarterSet } from "../targets/typescript/starters.js";
import { setStoreUrl } from "../targets/typescript/store-url.js";

export interface CreateRequest {
  directory: string;
  answers: Partial<Answers>;
  tools: ToolList;
  storeUrl?: string;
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

function emptyProject(directory: string, given: Partial<Answers>): Project {
  const { root, ...names } = locate(directory, given.packageName);
  return newProject(root, manifest.version, {
    id: randomBytes(4).toString("hex"),
    ...names,
    description: "An MCP server.",
    ...defaultAnswers,
    packageManager: startingManager(),
    ...given,
  });
}

/** Refuses a folder in which even the smallest project would collide with something. */
export function checkDirectory(directory: string): void {
  const smallest = { transport: "stdio", store: "memory", packageManager: "npm" } as const;
  const project = emptyProject(directory, smallest);
  addSkeleton(project);
  // What a killed creation left there is undone before the write.
  if (!isBeingWritten(project.root)) checkPlan(projectPlan(project));
}

/** A whole new project, in memory, and what the user must know before it will run. */
export async function draftProject(request: CreateRequest): Promise<Project & { notes: string[] }> {
  const project = emptyProject(request.directory, request.answers);
  const { serverName } = project.answers;
  addEnvFile(project);
  const notes = [...setStoreUrl(project, request.storeUrl), ...setUpAuth(project)];
  addSkeleton(project);
  for (const set of request.tools.sets) addStarterSet(project, set);
  for (const tool of request.tools.own) addItem(project, await ownToolItem(tool, serverName));
  return Object.assign(project, { notes });
}
