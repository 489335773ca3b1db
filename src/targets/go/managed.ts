import { type Answers, hasDatabase, type StoreName, transportsOf } from "../../core/answers.js";
import { render } from "../../core/render.js";
import type { ManagedFiles } from "../../project/sync.js";
import { listTemplates, readStatements, readTemplate } from "../../system/own-package.js";
import { deploymentOf } from "../deployment.js";
import { type Conditions, isSelected, outputPath, templateData } from "../project-template.js";
import { firstModulePath, inModule, mergeGoMod, modulePath, withoutUnneeded } from "./module.js";

const folder = "go/project";
const runtime = "internal/runtime/";

const conditions: Conditions = {
  [`${runtime}stdio/`]: ({ transport }) => transport !== "http",
  [`${runtime}web/`]: ({ transport }) => transport !== "stdio",
  [`${runtime}store/sqlite/`]: ({ store }) => store === "sqlite",
  [`${runtime}store/redis/`]: ({ store }) => store === "redis",
  [`${runtime}store/postgres/`]: ({ store }) => store === "postgres",
};

const backends: Partial<Record<StoreName, { schemes: string[]; statements: string }>> = {
  sqlite: { schemes: ["sqlite"], statements: "sqlite.sql" },
  redis: { schemes: ["redis", "rediss"], statements: "redis.lua" },
  postgres: { schemes: ["postgres", "postgresql"], statements: "postgres.sql" },
};

/** Written once. From then on they are the author's, or the go command's. */
const isAuthors = (path: string): boolean => /^(internal\/tools\/|go\.sum$)/.test(path);

/** The expressions of cmd/server/main.go. */
function wiring(answers: Answers): Record<string, string | null> {
  const { transport, store, auth } = answers;
  const transports = transportsOf(answers).map(
    (name) => `"${name}": ${name === "http" ? "web" : name}.Transport`,
  );
  const stores = backends[store]?.schemes.map((scheme) => `"${scheme}": ${store}.Open`);
  const defaults = [
    ...(hasDatabase(answers) ? [] : [`"MCP_STORE_URL": "${store}:"`]),
    ...(transport === "stdio" ? [] : [`"MCP_AUTH": "${auth}"`]),
  ];
  return {
    transports: `map[string]host.Transport{${transports.join(", ")}}`,
    stores: stores ? `map[string]store.Opener{${stores.join(", ")}}` : null,
    defaults: `[]map[string]string{${defaults[0] ? `{${defaults.join(", ")}}, ` : ""}tools.Defaults}`,
  };
}

function projectFiles(
  answers: Answers,
  module: string,
  wanted: (path: string) => boolean,
): Map<string, string> {
  const data = {
    ...templateData(answers),
    ...wiring(answers),
    id: answers.id ?? "",
  };
  const files = new Map<string, string>();
  for (const template of listTemplates(folder)) {
    const path = outputPath(template);
    if (!isSelected(path, conditions, answers) || !wanted(path)) continue;
    const source = readTemplate(`${folder}/${template}`);
    let text = template.endsWith(".hbs") ? render(source, data) : source;
    if (path === "go.mod" || path === "go.sum") text = withoutUnneeded(text, answers);
    files.set(path, /(\.go|^go\.mod)$/.test(path) ? inModule(text, module) : text);
  }
  return files;
}

export const managed: ManagedFiles = {
  render(project) {
    const { answers } = project;
    const files = projectFiles(answers, modulePath(project), (path) => !isAuthors(path));
    const statements = backends[answers.store]?.statements;
    if (statements) {
      files.set(`${runtime}store/${answers.store}/${statements}`, readStatements(statements));
    }
    for (const [path, text] of deploymentOf(answers, "go")) files.set(path, text);
    return files;
  },
  mergers: { "go.mod": mergeGoMod },
  runtimeFolder: runtime,
};

export const authorsFiles = (answers: Answers): Map<string, string> =>
  projectFiles(answers, firstModulePath(answers), isAuthors);
