// What sets a project for Cloudflare Workers apart from one for Node.
import type { Answers } from "../../core/answers.js";
import { UsageError } from "../../core/errors.js";
import { isNewer } from "../../core/version.js";

export const isOnWorkers = ({ platform }: Answers): boolean => platform === "workers";

/** The oldest Node that Wrangler runs on. */
export const wranglerNode = "22.19.0";

/** Its files are added to the project template's, and replace those of the same path. */
export const workersFolder = "typescript/workers";

const typecheck = "wrangler types && tsc";

export const workersScripts = {
  build: `${typecheck} && wrangler deploy --dry-run --outdir build`,
  start: "node scripts/serve.js",
  dev: "node scripts/dev.js",
  deploy: `${typecheck} && wrangler deploy`,
  typecheck,
};

/** Why these answers rule Workers out. Those that are still open do not. */
export function conflictWithWorkers(answers: Partial<Answers>): string | undefined {
  const { language = "typescript", transport = "http", store = "sqlite", registryName } = answers;
  if (language !== "typescript") return "--platform workers needs --language typescript.";
  if (transport !== "http") {
    return `A Worker serves only HTTP, so --transport ${transport} needs a project for Node.`;
  }
  if (store !== "sqlite") {
    return `A Worker keeps its records in SQLite Durable Objects, so the ${store} store needs a project for Node.`;
  }
  if (registryName) {
    return "--registry-name describes an npm package that users start, and a Worker is none.";
  }
  return undefined;
}

export function checkWorkersAnswers(answers: Answers): void {
  const conflict = conflictWithWorkers(answers);
  if (conflict) throw new UsageError(conflict);
  if (isNewer(wranglerNode, process.versions.node)) {
    throw new UsageError(
      `A Workers project needs Node ${wranglerNode} or later for Wrangler, and this is Node ${process.versions.node}. Nothing was written.`,
    );
  }
}
