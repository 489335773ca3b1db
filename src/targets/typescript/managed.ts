import { type Answers, envFileOf, hasDatabase, hasFeature } from "../../core/answers.js";
import { render } from "../../core/render.js";
import { listTemplates, readTemplate } from "../../system/own-package.js";
import { type Conditions, isSelected, outputPath, templateData } from "../project-template.js";
import { deploymentFiles } from "./deployment.js";
import { featureSettings, isOfOtherFeature, listFeatures } from "./features/select.js";
import { packageJson } from "./manifest.js";
import { serverJson } from "./server-json/render.js";
import { serverFile, serverPath } from "./server-file.js";
import { isOnWorkers, workersFolder } from "./workers.js";

const folder = "typescript/project";
const featureList = "src/runtime/features.ts";

/** A project for Workers has none of the files whose paths start like this. */
const onlyOnNode = [
  "src/runtime/hosts/node/",
  "src/runtime/store/sqlite/store.ts",
  "src/runtime/store/sqlite/transactions.ts",
  "src/handler.ts",
  "scripts/bundler/",
  "scripts/dev",
  "scripts/project.js",
  "scripts/publish",
  "scripts/testing/",
  "rolldown.config.js",
  "DEVELOPING.md",
  ".env.example",
];

const hasHttp = ({ transport }: Answers): boolean => transport !== "stdio";

const conditions: Conditions = {
  "src/runtime/hosts/node/stdio/": ({ transport }) => transport !== "http",
  "src/runtime/mcp/lines.ts": ({ transport }) => transport !== "http",
  "src/runtime/http/": hasHttp,
  "src/runtime/hosts/node/http/": hasHttp,
  "src/runtime/hosts/web/": hasHttp,
  "src/runtime/engine/readiness.ts": hasHttp,
  "src/runtime/mcp/direct.ts": hasHttp,
  "src/runtime/mcp/eras.ts": hasHttp,
  "src/runtime/mcp/legacy-sessions.ts": hasHttp,
  "src/handler.ts": hasHttp,
  "src/runtime/store/backend.ts": ({ store }) => store !== "memory",
  "src/runtime/store/sqlite": ({ store }) => store === "sqlite",
  "src/runtime/store/redis": ({ store }) => store === "redis",
  "src/runtime/store/postgres": ({ store }) => store === "postgres",
  "src/runtime/hosts/workers/": isOnWorkers,
  "src/runtime/store/durable-object/": isOnWorkers,
  "pnpm-workspace.yaml": ({ packageManager }) => packageManager === "pnpm",
  "src/runtime/upstream/": ({ openapi }) => Boolean(openapi),
  "scripts/publish/server-json.js": ({ registryName }) => Boolean(registryName),
  "scripts/inspect.js": ({ transport }) => transport === "http",
  ".yarnrc.yml": ({ packageManager }) => packageManager === "yarn",
};

/** Written once, and the author's from then on. */
const isAuthors = (path: string): boolean =>
  /^src\/(config\.ts|server\.ts|services\.ts|tools\/|resources\/|prompts\/)/.test(path);

/** The source of the settings that the answers imply. */
function defaults({ transport, store, auth }: Answers): string {
  const entries = [
    ...(hasDatabase({ store }) ? [] : [`MCP_STORE_URL: "${store}:"`]),
    ...(transport === "stdio" ? [] : [`MCP_AUTH: "${auth}"`]),
  ];
  return entries[0] ? `{ ${entries.join(", ")} }` : "{}";
}

/** The template of each path on the project's platform. */
function templatesByPath(answers: Answers): Map<string, string> {
  const entries = (from: string): [string, string][] =>
    listTemplates(from).map((name) => [outputPath(name), `${from}/${name}`]);
  if (!isOnWorkers(answers)) return new Map(entries(folder));
  const shared = entries(folder).filter(
    ([path]) => !onlyOnNode.some((start) => path.startsWith(start)),
  );
  return new Map([...shared, ...entries(workersFolder)]);
}

function projectFiles(answers: Answers, wanted: (path: string) => boolean): Map<string, string> {
  const data = {
    ...templateData(answers),
    workers: isOnWorkers(answers),
    envFile: envFileOf(answers),
    id: answers.id ?? null,
    defaults: defaults(answers),
    views: hasFeature(answers, "views"),
    featureSettings: featureSettings(answers),
  };
  const files = new Map<string, string>();
  for (const [path, template] of templatesByPath(answers)) {
    if (!isSelected(path, conditions, answers) || isOfOtherFeature(path, answers) || !wanted(path))
      continue;
    const text = readTemplate(template);
    files.set(path, template.endsWith(".hbs") ? render(text, data) : text);
  }
  const list = files.get(featureList);
  if (list) files.set(featureList, listFeatures(list, answers));
  return files;
}

/** The text, by path, of every file that `upgrade` keeps current. `manifest` is the user's package.json. */
export function managedFiles(
  answers: Answers,
  manifest = packageJson(answers),
): Map<string, string> {
  const files = projectFiles(answers, (path) => !isAuthors(path));
  files.set("package.json", packageJson(answers));
  for (const [path, text] of deploymentFiles(answers)) files.set(path, text);
  if (answers.registryName) files.set("server.json", serverJson(answers, manifest));
  return files;
}

/** The files that are written once, and are the author's from then on. */
export const authorsFiles = (answers: Answers): Map<string, string> =>
  projectFiles(answers, isAuthors).set(serverPath, serverFile(answers));
