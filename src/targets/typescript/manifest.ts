import type { Answers, StoreName } from "../../core/answers.js";
import { inspectorVersion } from "../../core/inspector.js";
import { jsonText } from "../../core/json.js";
import { manifest } from "../../system/own-package.js";
import { featurePackages } from "./features/select.js";
import { isOnWorkers, workersScripts, wranglerNode } from "./workers.js";

const updateServerJson = "node scripts/publish/server-json.js";

/**
 * Whoever runs the package installs these: libsql is native, and the author's own SQL library shares
 * pg. The build holds every other library, so those are devDependencies.
 */
const installedDrivers: Partial<Record<StoreName, string[]>> = {
  sqlite: ["libsql"],
  postgres: ["pg"],
};

/** The versions are those that this package is tested against. */
function pinned(names: string[]): Record<string, string> {
  const versions = { ...manifest.dependencies, ...manifest.devDependencies };
  return Object.fromEntries(
    names.toSorted().map((name) => {
      if (!versions[name]) throw new Error(`${name} is missing from the generator's package.json.`);
      return [name, versions[name]];
    }),
  );
}

const checks = {
  test: "vitest run",
  lint: "oxlint --deny-warnings && oxfmt --check",
  format: "oxfmt",
};
const inspector = `@modelcontextprotocol/inspector@${inspectorVersion}`;

/** What a project needs on any platform. */
const commonPackages = (answers: Answers): string[] => [
  "@modelcontextprotocol/server",
  "dotenv",
  "pino",
  "zod",
  ...(answers.transport === "stdio" ? [] : ["hono", "jose"]),
  ...featurePackages(answers, "dependencies"),
  "@modelcontextprotocol/client",
  "@types/node",
  "oxfmt",
  "oxlint",
  "typescript",
  "vitest",
  ...featurePackages(answers, "devDependencies"),
];

function forWorkers(answers: Answers): object {
  return {
    name: answers.packageName,
    version: "0.1.0",
    private: true,
    description: answers.description,
    type: "module",
    scripts: { ...workersScripts, ...checks, inspect: `node scripts/inspect.js ${inspector}` },
    devDependencies: pinned([...commonPackages(answers), "wrangler"]),
    engines: { node: `>=${wranglerNode}` },
  };
}

function forNode(answers: Answers): object {
  const http = answers.transport !== "stdio";
  const drivers = installedDrivers[answers.store];
  const build = "tsc && rolldown -c";
  return {
    name: answers.packageName,
    version: "0.1.0",
    description: answers.description,
    bin: { [answers.serverName]: "build/index.js" },
    files: ["build"],
    type: "module",
    scripts: {
      build: answers.registryName ? `${build} && ${updateServerJson}` : build,
      start: http ? "node build/index.js http" : "node build/index.js",
      dev: http ? "node scripts/dev.js http" : "node scripts/dev.js",
      ...checks,
      typecheck: "tsc",
      inspect:
        answers.transport === "http"
          ? `node scripts/inspect.js ${inspector}`
          : `npx --yes ${inspector} node build/index.js stdio`,
      prepack: answers.registryName
        ? `${build} && ${updateServerJson} --or-fail && node scripts/publish.js`
        : `${build} && node scripts/publish.js`,
    },
    dependencies: drivers && pinned(drivers),
    devDependencies: pinned([
      ...commonPackages(answers),
      "rolldown",
      ...(http ? ["@hono/node-server"] : []),
      ...(answers.store === "redis" ? ["@redis/client"] : []),
      ...(answers.store === "postgres" ? ["@types/pg"] : []),
    ]),
    engines: manifest.engines,
    mcpName: answers.registryName,
  };
}

/** The project's package.json, with its keys in the formatter's order. */
export function packageJson(answers: Answers): string {
  const json = isOnWorkers(answers) ? forWorkers(answers) : forNode(answers);
  return jsonText(json);
}
