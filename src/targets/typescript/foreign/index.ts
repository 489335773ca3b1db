import { join, posix } from "node:path";
import { UsageError } from "../../../core/errors.js";
import { changeFile, type Plan } from "../../../core/plan.js";
import type { Kind, ToolSpec } from "../../../core/tool-spec.js";
import { readText } from "../../../system/files.js";
import { fileStem, identifier } from "../identifiers.js";
import { importLine, splice } from "./splice.js";
import type { Survey } from "./survey.js";
import { toolFile } from "./tool-file.js";

const needsRuntime: Partial<Record<Kind, string>> = {
  rerunnable: "commits its store writes together with its result",
  task: "keeps its job, lease and result in the store",
  handle: "keeps each user's records in the store",
};

/** A tool without its guards must not look as if it had them. */
export function refuseForeignKind(kind: Kind): void {
  if (!needsRuntime[kind]) return;
  throw new UsageError(
    `A ${kind} tool ${needsRuntime[kind]}. That takes the runtime of a project made by create-mcp-server, which this one is not. Choose --kind read, idempotent or write.`,
  );
}

export interface ForeignTool {
  plan: Plan;
  /** The lines that the user must add, if there is not exactly one place for them. */
  manual?: { reason: string; lines: [string, string] };
  notes: string[];
}

/** Plans a self-contained tool file, and its import and call, in a project that is not ours. */
export async function planForeignTool(survey: Survey, spec: ToolSpec): Promise<ForeignTool> {
  const { root, texts, sites, model, dialect } = survey;
  const notes = [...survey.notes];
  const { style } = dialect;
  const folder = toolsFolder(model.path, [...texts.keys()]);
  const module = /\.([cm])ts$/.exec(model.path)?.[1] ?? "";
  const stem = posix.join(folder, fileStem(spec.name));
  const path = `${stem}.${module}ts`;
  const register = identifier(`register_${spec.name}_tool`);

  // The SDK throws on a second tool of one name, which would stop the whole server.
  const taken = new RegExp(
    `\\.(registerTool|tool)\\(\\s*["'\`]${spec.name}["'\`]|\\b${register}\\b`,
  );
  const [holder] = [...texts].find(([, text]) => taken.test(text)) ?? [];
  if (holder) {
    throw new UsageError(`${holder} already has the tool ${spec.name}. Choose another name.`);
  }

  const relative = posix.relative(posix.dirname(model.path), stem).replace(/^(?!\.\.\/)/, "./");
  const from = relative + style.extension.replace(".", `.${module}`);
  const plan = {
    root,
    changes: changeFile(path, undefined, await toolFile(spec, { path, register }, dialect)),
  };
  if (spec.effect === "write") {
    notes.push(
      `${spec.name} runs once per idempotency_key within one process. For restarts and replicas, pass the key on to an API or a unique column that enforces it.`,
    );
  }

  const [site] = sites;
  if (site && sites.length === 1) {
    // Read strictly this time: text that was decoded with losses must not be written back.
    readText(join(root, model.path));
    plan.changes.push(...changeFile(model.path, model.text, splice(site, register, from, style)));
    return { plan, notes };
  }
  const places = sites.map(({ source, line }) => `${source.path}:${line}`).join(", ");
  const reason = site
    ? `An McpServer is built in several places: ${places}.`
    : "No file builds the server with `new McpServer(...)`.";
  const lines: [string, string] = [
    importLine(register, from, style) + style.semicolon,
    `${register}(server)${style.semicolon}`,
  ];
  return {
    plan,
    notes,
    manual: {
      reason: `${reason} Add these two lines yourself, the call before the server connects (the path is from ${model.path}):`,
      lines,
    },
  };
}

/** The nearest `tools` folder with source in it, from the server's file upwards, or a new one. */
function toolsFolder(serverPath: string, paths: string[]): string {
  const beside = posix.dirname(serverPath);
  // A `tools` folder outside `src` holds a repository's scripts, and is not compiled with it.
  for (let folder = beside; folder !== "."; folder = posix.dirname(folder)) {
    if (paths.some((path) => path.startsWith(`${folder}/tools/`))) return `${folder}/tools`;
  }
  return posix.join(beside, "tools");
}
