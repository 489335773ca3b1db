// All that a command knows of a language. registry.ts has the targets themselves.
import type { Answers } from "../core/answers.js";
import type { ItemRequest, ResourceRequest, ToolRequest } from "../core/item-request.js";
import type { StarterSet } from "../core/tool-list.js";
import type { Layout } from "../project/fingerprints.js";
import type { Project } from "../project/project.js";
import type { ManagedFiles } from "../project/sync.js";
import type { BundlePart } from "./bundle-part.js";
import type { ForeignPart } from "./foreign-part.js";
import type { OpenApiPart } from "./openapi-part.js";

export interface Target {
  /** For messages, such as "TypeScript". */
  label: string;
  /** The file at the root of every package in this language. */
  manifest: string;
  /** The names that `--with` takes. */
  features(): string[];
  /** Throws a UsageError for answers that this target lacks. Nothing is written by then. */
  checkAnswers(answers: Answers): void;
  managed: ManagedFiles;
  /** The files that are written once, and are the author's from then on. */
  authorsFiles(answers: Answers): Map<string, string>;
  items: Items;
  toolchain(answers: Answers): Toolchain;
  /** These load on demand. A target that lacks one cannot run the commands that need it. */
  openapi?(): Promise<OpenApiPart>;
  bundle?(): Promise<BundlePart>;
  foreign?(): Promise<ForeignPart>;
}

export interface AddedItem {
  name: string;
  /** The file that the author fills in. */
  file: string;
}

export interface ViewRequest {
  name: string;
  /** The tool whose result it shows, as the user typed it. */
  tool: string;
}

export interface SmokeCall {
  name: string;
  arguments: Record<string, unknown>;
}

/** The tools, resources and prompts of a project in memory. What a target lacks, it refuses. */
export interface Items extends Layout {
  addStarterSet(project: Project, set: StarterSet): void;
  addTool(project: Project, request: ToolRequest): Promise<AddedItem>;
  addResource(project: Project, request: ResourceRequest): Promise<AddedItem>;
  addPrompt(project: Project, request: ItemRequest): Promise<AddedItem>;
  /** A target that has this also has the feature "views". */
  addView?(project: Project, request: ViewRequest): Promise<AddedItem>;
  /** The file that defines each name. */
  list(project: Project): Map<string, string>;
  /** The file of the resource that has this URI. */
  ownerOfUri(project: Project, uri: string): string | undefined;
  /** An item's source file and test; nothing if the name is unknown. */
  filesOf(project: Project, name: string): string[];
  /** Deletes these files and what registers them, and gives the names that they defined. */
  remove(project: Project, paths: string[]): string[];
  /** The files that import one of `paths`, and those that mention one of `names`. */
  usersOf(
    project: Project,
    paths: string[],
    names: string[],
  ): { importers: string[]; mentionedIn: string[] };
  /** A call that is known to be harmless, if there is one. */
  smokeCall(project: Project): SmokeCall | undefined;
  /** Throws a UsageError if a file that lists the items cannot be read, as in mid-merge. */
  checkIndexes?(project: Project): void;
}

export interface Toolchain {
  /** The program that installs and builds. */
  manager: string;
  /** Throws a UsageError if that program is missing or too old. Nothing is written by then. */
  checkInstalled?(): Promise<void>;
  /** Each as the user would type it. `dev` is how to try a new project out. */
  commands: Record<"install" | "build" | "test" | "dev", string>;
  run(step: "install" | "build", root: string): Promise<{ ok: boolean; output: string }>;
  /** The built server, as a path in the project. */
  entry: string;
  /** The program that runs `entry`. A binary has none. */
  interpreter?: string;
  /** The script that serves `entry`, where that is no program of its own. */
  launcher?: string;
  /** The folders in which a change calls for a new build. */
  sources: string[];
}
