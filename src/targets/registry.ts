// The only file that imports a language's folder.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Answers, Language } from "../core/answers.js";
import { UsageError } from "../core/errors.js";
import { findUp } from "../system/files.js";
import type { ForeignPart } from "./foreign-part.js";
import { go } from "./go/index.js";
import type { Target } from "./target.js";
import { typescript, workers } from "./typescript/index.js";
import { conflictWithWorkers } from "./typescript/workers.js";

const targets: Record<Language, Target> = { typescript, go };

export const targetOf = ({
  language = "typescript",
  platform,
}: Pick<Answers, "language" | "platform">): Target =>
  platform === "workers" ? workers : targets[language];

/** Whether the answers so far leave Workers open. */
export const suitsWorkers = (given: Partial<Answers>): boolean => !conflictWithWorkers(given);

/** The files that mark the root of a package, in any language. */
export const manifests: string[] = Object.values(targets).map(({ manifest }) => manifest);

/** Refuses answers that the project's target lacks. `dropped` has the names given to `--without`. */
export function checkAnswers(answers: Answers, dropped: string[] = []): void {
  const target = targetOf(answers);
  const offered = target.features();
  const unknown = [...(answers.features ?? []), ...dropped].find((name) => !offered.includes(name));
  if (unknown !== undefined) {
    throw new UsageError(
      `A ${target.label} project has no feature "${unknown}". It offers: ${offered.join(", ") || "none"}.`,
    );
  }
  target.checkAnswers(answers);
}

/** The package around `cwd`, for a server that we did not generate. */
export async function findForeign(cwd: string): Promise<{ root: string; part: ForeignPart }> {
  const root = findUp(manifests, cwd);
  if (!root) {
    throw new UsageError(
      `There is no ${manifests.join(" or ")} in ${cwd} or above. Run this in an MCP server's folder, or make one with create-mcp-server.`,
    );
  }
  const present = Object.values(targets).filter(({ manifest }) => existsSync(join(root, manifest)));
  const load = present.find(({ foreign }) => foreign)?.foreign;
  if (load) return { root, part: await load() };
  throw new UsageError(
    `In ${present[0]!.label}, this command needs a project made by create-mcp-server, and ${root} is not one.`,
  );
}
