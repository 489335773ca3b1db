// What a project in any language needs to be deployed.
import { type Answers, hasDatabase, type Language, type StoreName } from "../core/answers.js";
import { render } from "../core/render.js";
import { readTemplate } from "../system/own-package.js";

/** The store as a container sees it. Compose fills in the password from .env. */
const storeUrls: Record<StoreName, string> = {
  memory: "memory:",
  sqlite: "sqlite:/data/store.sqlite",
  redis: "redis://database:6379",
  postgres: "postgres://mcp:${POSTGRES_PASSWORD}@database:5432/mcp",
};

/** The workflow, and the container and compose files that these answers call for, by path. */
export function deploymentOf(
  answers: Answers,
  language: Language,
  more: object = {},
): [string, string][] {
  const { transport, store, auth, ownDatabase } = answers;
  const data = {
    ...more,
    storeUrl: storeUrls[store],
    bundled: !ownDatabase,
    sqlite: store === "sqlite",
    open: auth === "none",
  };
  const own = (name: string) => render(readTemplate(`${language}/deploy/${name}`), data);
  const text = (name: string) => render(readTemplate(`deploy/${name}`), data);
  const http = transport !== "stdio";
  const database = hasDatabase({ store });

  const files: [string, string][] = [[".github/workflows/ci.yml", own("ci.yml.hbs")]];
  if (answers.platform === "workers") return files;
  if (http) {
    files.push(["Dockerfile", own("Dockerfile.hbs")], [".dockerignore", own("dockerignore")]);
  }
  if (database && http) {
    const service = ownDatabase ? "" : `\n${text(`compose/${store}.yaml.hbs`)}`;
    files.push(["compose.yaml", text("compose/replicas.yaml.hbs") + service]);
    files.push(["nginx.conf", text("nginx.conf")]);
  } else if (http) {
    files.push(["compose.yaml", text("compose/single.yaml.hbs")]);
  } else if (database && !ownDatabase) {
    const parts = ["database-only", store].map((name) => text(`compose/${name}.yaml.hbs`));
    files.push(["compose.yaml", parts.join("")]);
  }
  return files;
}
