import type { Answers, StoreName } from "../../core/answers.js";
import { inspectorVersion } from "../../core/inspector.js";
import { manifest } from "../../system/own-package.js";
import { featurePackages } from "./features/select.js";

const storePackages: Record<StoreName, string[]> = {
  memory: [],
  sqlite: ["libsql"],
  redis: ["@redis/client"],
  postgres: ["pg"],
};

/** The versions are those that this package is tested against. */
function pinned(names: string[]): Record<string, string> {
  const versions = { ...manifest.dependencies, ...manifest.devDependencies };
  return Object.fromEntries(
    names.sort().map((name) => {
      if (!versions[name]) throw new Error(`${name} is missing from the generator's package.json.`);
      return [name, versions[name]];
    }),
  );
}

/** The project's package.json, with its keys in the formatter's order. */
export function packageJson(answers: Answers): string {
  const http = answers.transport !== "stdio";
  const inspect = `npx --yes @modelcontextprotocol/inspector@${inspectorVersion}`;
  const build = "tsc && rolldown -c";
  const json = {
    name: answers.packageName,
    version: "0.1.0",
    description: answers.description,
    bin: { [answers.serverName]: "build/index.js" },
    files: ["build"],
    type: "module",
    scripts: {
      build,
      start: http ? "node build/index.js http" : "node build/index.js",
      dev: http ? "node scripts/dev.js http" : "node scripts/dev.js",
      test: "vitest run",
      lint: "oxlint --deny-warnings && oxfmt --check",
      format: "oxfmt",
      typecheck: "tsc",
      inspect:
        answers.transport === "http"
          ? `${inspect} --transport http --server-url http://127.0.0.1:3000/mcp`
          : `${inspect} node build/index.js stdio`,
      prepack: build,
    },
    dependencies: pinned([
      "@modelcontextprotocol/server",
      "dotenv",
      "pino",
      "zod",
      ...(http ? ["@hono/node-server", "hono", "jose"] : []),
      ...storePackages[answers.store],
      ...featurePackages(answers, "dependencies"),
    ]),
    devDependencies: pinned([
      "@modelcontextprotocol/client",
      "@types/node",
      "oxfmt",
      "oxlint",
      "rolldown",
      "typescript",
      "vitest",
      ...(answers.store === "postgres" ? ["@types/pg"] : []),
      ...featurePackages(answers, "devDependencies"),
    ]),
    engines: manifest.engines,
    mcpName: answers.registryName,
  };
  return `${JSON.stringify(json, null, 2)}\n`;
}
