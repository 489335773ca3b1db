import { join, posix } from "node:path";
import { UsageError } from "../../../core/errors.js";
import { changeFile } from "../../../core/plan.js";
import type { Kind, ToolSpec } from "../../../core/tool-spec.js";
import { readText } from "../../../system/files.js";
import type { ForeignTool } from "../../foreign-part.js";
import { readEach } from "./files.js";
import { spelledLike, toolsFolder, toolStem } from "./habits.js";
import { placesOf, type Site } from "./sites.js";
import { importLine, splice } from "./splice.js";
import type { Survey } from "./survey.js";
import { type Exports, exportsOf, toolFile } from "./tool-file.js";
import { findPossibleTwin, findTwin, followReferences, type ToolNames } from "./tool-names.js";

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

/** Plans a self-contained tool file, and its imports and calls, in a project that is not ours. */
export async function planForeignTool(survey: Survey, spec: ToolSpec): Promise<ForeignTool> {
  const { root, paths, model, dialect } = survey;
  const exported = exportsOf(spec.name);
  const referenced = followReferences(root, paths, survey.tools);
  refuseTwin(survey, [...survey.tools, ...referenced], spec.name, exported);

  // A reference such as `name` also finds what is not a tool, such as the server's own name.
  const styleOf = (files: ToolNames[]) =>
    spelledLike(
      files.flatMap(({ names }) => names),
      spec.name,
    );
  const others = referenced.filter(({ path }) => path !== model);
  const name = styleOf(survey.tools) ?? styleOf(others) ?? spec.name;
  const stem = toolStem(toolsFolder(model, paths, survey.tools), paths, spec.name);
  const module = /\.([cm])ts$/.exec(model)?.[1] ?? "";
  const path = `${stem}.${module}ts`;
  const specifier = (importer: string) =>
    posix.relative(posix.dirname(importer), stem).replace(/^(?!\.\.\/)/, "./") +
    dialect.style.extension.replace(".", `.${module}`);

  const text = await toolFile({ ...spec, name }, path, exported, dialect);
  const plan = { root, changes: changeFile(path, undefined, text) };
  // A second tool of one name stops an McpServer from starting. Other servers still start.
  const doubt =
    dialect.framework === "register" && findPossibleTwin(root, paths, survey.tools, spec.name);
  const { edited, left } = doubt ? { edited: [], left: survey.sites } : divide(survey);
  const callee = ({ kind }: Site) =>
    kind === "list" || kind === "call" ? exported[kind] : exported.register;
  for (const file of new Set(edited.map((site) => site.path))) {
    // Read strictly this time: text that was decoded with losses must not be written back.
    const before = readText(join(root, file))!;
    const here = edited.filter((site) => site.path === file);
    const after = splice(before, here, callee, specifier(file), dialect.style);
    plan.changes.push(...changeFile(file, before, after));
  }

  const from = left[0]?.path ?? model;
  const isConnected = edited.length > 0 && left.length === 0;
  const unsafe = left[0] && `The code at ${placesOf(left)} cannot be edited safely.`;
  const cause = doubt
    ? `Some tools get their names at run time, and ${doubt} spells ${name}. Check that it is no tool yet.`
    : unsafe;
  const manual = isConnected ? undefined : byHand(survey, cause, exported, from, specifier(from));
  return { name, plan, manual, notes: [...survey.notes, ...notesOn({ ...spec, name }, edited)] };
}

/** McpServer throws on a second tool of one name, and the others let one hide the other. */
function refuseTwin(
  { root, paths }: Survey,
  tools: ToolNames[],
  name: string,
  exported: Exports,
): void {
  const twin = findTwin(root, tools, name);
  if (twin) {
    throw new UsageError(`${twin.path} already has the tool ${twin.name}. Choose another name.`);
  }
  const taken = new RegExp(`\\b(${Object.values(exported).join("|")})\\b`);
  for (const [path, text] of readEach(root, paths)) {
    const used = taken.exec(text)?.[0];
    if (used) throw new UsageError(`${path} already has ${used}. Choose another name.`);
  }
}

function divide({ sites, dialect }: Survey): { edited: Site[]; left: Site[] } {
  const edited = sites.filter(({ edit }) => edit);
  // A tool that is listed but cannot be called is worse than none.
  const isHalf =
    dialect.framework === "handlers" && new Set(edited.map(({ kind }) => kind)).size < 2;
  return isHalf ? { edited: [], left: sites } : { edited, left: sites.filter(({ edit }) => !edit) };
}

function byHand(
  { dialect }: Survey,
  cause: string | undefined,
  { register, list, call }: Exports,
  file: string,
  specifier: string,
): ForeignTool["manual"] {
  const { framework, sdk, style } = dialect;
  const end = (lines: string[]) => lines.map((line) => line + style.semicolon);
  if (framework !== "handlers") {
    return {
      reason: `${cause ?? "No file builds the server in a way that add-tool knows."} Add these two lines yourself, the call before the server connects (the path is from ${file}):`,
      lines: end([importLine([register], specifier, style), `${register}(server)`]),
    };
  }
  const quoted = (text: string) => style.quote + text + style.quote;
  const [listKey, callKey] =
    sdk === 1
      ? ["ListToolsRequestSchema", "CallToolRequestSchema"]
      : [quoted("tools/list"), quoted("tools/call")];
  return {
    reason: `${cause ?? "The server has no tools/list and tools/call handlers."} Give it the capability \`tools: {}\` and add these lines, with your own handlers, if any, as the innermost functions (the path is from ${file}):`,
    lines: end([
      ...(sdk === 1
        ? [importLine([callKey, listKey], "@modelcontextprotocol/sdk/types.js", style)]
        : []),
      importLine([list, call], specifier, style),
      `server.setRequestHandler(${listKey}, ${list}(async () => ({ tools: [] })))`,
      `server.setRequestHandler(${callKey}, ${call}(async () => { throw new Error(${quoted("Unknown tool")}) }))`,
    ]),
  };
}

function notesOn({ name, effect }: ToolSpec, edited: Site[]): string[] {
  const notes: string[] = [];
  const servers = edited.filter(({ kind }) => kind !== "list");
  if (servers.length > 1) notes.push(`Each of these servers gets the tool: ${placesOf(servers)}.`);
  const calls = edited.filter(({ kind }) => kind === "call");
  if (calls[0]) {
    notes.push(
      `${name} is answered before your tools/call handler (${placesOf(calls)}). If that handler checks who may call what, do the same in the new tool.`,
    );
  }
  if (effect === "write") {
    notes.push(
      `${name} runs once per idempotency_key within one process. For restarts and replicas, pass the key on to an API or a unique column that enforces it.`,
    );
  }
  return notes;
}
