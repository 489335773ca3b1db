import { isDeepStrictEqual } from "node:util";
import { parseObject } from "../../core/json.js";
import { mergeJson, mergeRules } from "../../project/merge.js";
import { type Project, readPristine } from "../../project/project.js";
import { type ManagedFiles, syncManaged, type Versions } from "../../project/sync.js";
import { formatSource, reformat } from "./format.js";
import { importsPackage } from "./item-files.js";
import { managedFiles } from "./managed.js";
import { flagMediaTools } from "./media-tools.js";
import { prepareServerFile } from "./server-file.js";
import { mergeServerJson } from "./server-json/edit.js";
import { refuseToStrandViews } from "./views/remove.js";

async function mergeManifest(
  project: Project,
  texts: Versions,
): Promise<{ text: string; conflicts: string[] }> {
  const path = "package.json";
  const [base, yours, ours] = [texts.base ?? "{}", texts.yours, texts.ours].map((text) =>
    parseObject(path, text),
  );
  // A dependency that we no longer need stays if the user's code has come to rely on it.
  const needed = { ...(ours!.dependencies as object), ...(ours!.devDependencies as object) };
  for (const group of ["dependencies", "devDependencies"]) {
    // With a group on each side, the merge goes by package and not by the whole group.
    for (const json of [base!, yours!, ours!]) json[group] ??= {};
    for (const name of Object.keys(base![group] ?? {})) {
      if (!(name in needed) && importsPackage(project, name.replace(/^@types\//, "")))
        delete base![group][name];
    }
  }
  const { merged, conflicts } = mergeJson(base, yours, ours);
  if (isDeepStrictEqual(merged, yours)) return { text: texts.yours, conflicts };
  const json = merged as Record<string, object>;
  if (Object.keys(json.dependencies!).length === 0) delete json.dependencies;
  const text = `${JSON.stringify(merged, null, /^[ \t]+/m.exec(texts.yours)?.[0] ?? 2)}\n`;
  const usesFormatter = (await formatSource(path, texts.yours)) === texts.yours;
  return { text: usesFormatter ? await formatSource(path, text) : text, conflicts };
}

export const managed: ManagedFiles = {
  render: ({ answers, files }) => managedFiles(answers, files.read("package.json")),
  mergers: {
    "package.json": mergeManifest,
    "server.json": mergeServerJson,
    ".gitattributes": async (_project, { base = "", yours, ours }) => ({
      text: mergeRules(base, yours, ours),
      conflicts: [],
    }),
  },
  runtimeFolder: "src/runtime/",
  reformat,
  prepare(project, before) {
    refuseToStrandViews(project, before);
    return [...prepareServerFile(project, before), ...flagMediaTools(project)];
  },
};

/** Adds the part of the runtime that imported tools call. From then on `upgrade` keeps it current. */
export async function addUpstream(project: Project): Promise<void> {
  if (project.answers.openapi) return;
  project.answers.openapi = true;
  // AGENTS.md now names src/apis. An edited one waits for `upgrade`, which can report a conflict.
  const isUnedited = project.files.read("AGENTS.md") === readPristine(project).get("AGENTS.md");
  await syncManaged(
    project,
    managed,
    (path) => path.startsWith("src/runtime/upstream/") || (path === "AGENTS.md" && isUnedited),
  );
}
