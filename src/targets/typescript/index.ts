import { UsageError } from "../../core/errors.js";
import type { Project } from "../../project/project.js";
import type { AddedItem, Target } from "../target.js";
import { itemFolders, listExports } from "./exports.js";
import { optionalFeatures } from "./features/select.js";
import { filesOfItem, filesUsing, ownerOfUri, ownersOf } from "./item-files.js";
import { addItem, type Item } from "./items.js";
import { authorsFiles } from "./managed.js";
import { ownToolItem, promptItem, resourceItem } from "./own-items.js";
import { addStarterSet, smokeCall, starterText } from "./starters.js";
import { managed } from "./sync.js";
import { withoutLayout } from "./syntax.js";
import { toolchain } from "./toolchain.js";
import { filesOfView, viewsOf } from "./views/files.js";
import { removeWithViews } from "./views/remove.js";
import { checkWorkersAnswers } from "./workers.js";

function add(project: Project, item: Item): AddedItem {
  addItem(project, item, { inOrder: true });
  const [file] = item.exports.keys();
  return { name: item.name, file: file! };
}

export const typescript: Target = {
  label: "TypeScript",
  manifest: "package.json",
  features: optionalFeatures,
  checkAnswers(answers) {
    if (answers.module) throw new UsageError("--module goes with --language go.");
  },
  managed,
  authorsFiles,
  items: {
    addStarterSet,
    addTool: async (project, request) =>
      add(project, await ownToolItem(request, project.answers.serverName)),
    addResource: async (project, request) => add(project, await resourceItem(request)),
    addPrompt: async (project, request) => add(project, await promptItem(request)),
    addView: async (project, request) => (await import("./views/add.js")).addView(project, request),
    list: (project) =>
      new Map([
        ...viewsOf(project).map(({ name, folder }) => [name, `${folder}/view.ts`] as const),
        ...ownersOf(project).names,
      ]),
    ownerOfUri,
    filesOf: (project, name) => filesOfView(project, name, filesOfItem(project, name)),
    remove: removeWithViews,
    usersOf: filesUsing,
    smokeCall,
    withoutLayout,
    starterText,
    checkIndexes: (project) => itemFolders.forEach((folder) => listExports(project, folder)),
  },
  toolchain,
  openapi: () => import("./openapi/index.js"),
  bundle: () => import("./bundle/index.js"),
  foreign: async () => (await import("./foreign/index.js")).foreign,
};

/** The same language and items, on Cloudflare Workers. A bundle would run on the user's machine. */
export const workers: Target = {
  ...typescript,
  label: "Workers",
  checkAnswers: checkWorkersAnswers,
  bundle: undefined,
};
