import {
  type Answers,
  hasDatabase,
  type PackageManager,
  type StoreName,
} from "../../core/answers.js";
import { render } from "../../core/render.js";
import { readTemplate } from "../../system/own-package.js";
import { isOnWorkers } from "./workers.js";

interface Toolchain {
  /** Gets the package manager where there is only Node. */
  setup: string | null;
  /** All that an install reads. A pattern stands for a file that may be absent. */
  manifests: string;
  install: string;
  installProduction: string;
}

const toolchains: Record<PackageManager, Toolchain> = {
  npm: {
    setup: null,
    manifests: "package.json package-lock.json",
    install: "npm ci",
    installProduction: "npm ci --omit=dev",
  },
  pnpm: {
    setup: "npm install --global pnpm@12",
    manifests: "package.json pnpm-lock.yaml pnpm-workspace.yam[l]",
    install: "pnpm install --frozen-lockfile",
    installProduction: "pnpm install --frozen-lockfile --prod",
  },
  yarn: {
    // Corepack runs the Yarn that package.json names, or else Yarn 1, which cannot read the lockfile
    // of a later Yarn. The other commands suit both.
    setup:
      "corepack enable && if grep -q __metadata yarn.lock; then corepack install -g yarn@4; fi",
    manifests: "package.json yarn.lock .yarnrc.yml",
    install: "yarn install --frozen-lockfile",
    installProduction:
      "case $(yarn --version) in 1.*) yarn install --frozen-lockfile --production ;; *) yarn workspaces focus --production ;; esac",
  },
  bun: {
    setup: "npm install --global bun@1",
    manifests: "package.json bun.lock",
    install: "bun install --frozen-lockfile",
    installProduction: "bun install --frozen-lockfile --production",
  },
};

/** The store as a container sees it. Compose fills in the password from .env. */
const storeUrls: Record<StoreName, string> = {
  memory: "memory:",
  sqlite: "sqlite:/data/store.sqlite",
  redis: "redis://database:6379",
  postgres: "postgres://mcp:${POSTGRES_PASSWORD}@database:5432/mcp",
};

/** The workflow, and the container and compose files that these answers call for, by path. */
export function deploymentFiles(answers: Answers): [string, string][] {
  const { transport, store, auth, packageManager, ownDatabase } = answers;
  const data = {
    ...toolchains[packageManager],
    packageManager,
    storeUrl: storeUrls[store],
    bundled: !ownDatabase,
    sqlite: store === "sqlite",
    open: auth === "none",
  };
  const text = (name: string) => render(readTemplate(`typescript/deploy/${name}`), data);
  const http = transport !== "stdio";
  const database = hasDatabase({ store });

  const files: [string, string][] = [[".github/workflows/ci.yml", text("ci.yml.hbs")]];
  if (isOnWorkers(answers)) return files;
  if (http) {
    files.push(["Dockerfile", text("Dockerfile.hbs")], [".dockerignore", text("dockerignore")]);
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
