import type { Answers, PackageManager } from "../../core/answers.js";
import { deploymentOf } from "../deployment.js";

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

export function deploymentFiles(answers: Answers): [string, string][] {
  const { packageManager } = answers;
  return deploymentOf(answers, "typescript", { ...toolchains[packageManager], packageManager });
}
