import { UsageError } from "../core/errors.js";
import {
  type ItemRequest,
  type ResourceRequest,
  type ToolRequest,
  uriVariables,
} from "../core/item-request.js";
import type { Plan } from "../core/plan.js";
import type { Project } from "../project/project.js";
import { targetOf } from "../targets/registry.js";
import type { AddedItem, Items } from "../targets/target.js";
import { type EditOptions, editProject } from "./editing.js";

export interface Addition extends AddedItem {
  plan: Plan;
  /** The commands to run once the item is filled in. */
  next: string[];
}

const add = (
  options: EditOptions,
  work: (items: Items, project: Project) => Promise<AddedItem>,
): Promise<Addition> =>
  editProject(options, async (project) => {
    const target = targetOf(project.answers);
    const { test, build } = target.toolchain(project.answers).commands;
    return { ...(await work(target.items, project)), next: [test, build] };
  });

export function checkUri(project: Project, uri: string): string {
  uriVariables(uri);
  const owner = targetOf(project.answers).items.ownerOfUri(project, uri);
  if (owner) throw new UsageError(`${uri} is already served by ${owner}. Choose another URI.`);
  return uri;
}

export const addTool = (request: ToolRequest, options: EditOptions): Promise<Addition> =>
  add(options, (items, project) => items.addTool(project, request));

export const addResource = (request: ResourceRequest, options: EditOptions): Promise<Addition> =>
  add(options, (items, project) => {
    checkUri(project, request.uri);
    return items.addResource(project, request);
  });

export const addPrompt = (request: ItemRequest, options: EditOptions): Promise<Addition> =>
  add(options, (items, project) => items.addPrompt(project, request));
