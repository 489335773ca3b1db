// Reads the upgrade steps in CHANGELOG.md. The comment at the top of that file gives the form.
import { type Answers, transportsOf } from "../core/answers.js";
import { isNewer } from "../core/version.js";

export interface UpgradeStep {
  /** The version that makes the step necessary. */
  version: string;
  text: string;
}

export interface ChangelogStep extends UpgradeStep {
  /** Each of these answers must have one of its values. For `code`, the source must have one. */
  conditions: [answer: string, values: string[]][];
}

const conditionComment = /<!--\s*if\s([^]*?)-->/;

function parseStep(version: string, item: string): ChangelogStep {
  const terms = conditionComment.exec(item)?.[1]?.match(/\S+/g) ?? [];
  return {
    version,
    text: item.replace(conditionComment, "").replace(/\s+/g, " ").trim(),
    conditions: terms.map((term) => {
      const [answer = "", values = ""] = term.split("=");
      return [answer, values.split(",")];
    }),
  };
}

/** Every step, the oldest version's first. */
export function parseSteps(changelog: string): ChangelogStep[] {
  const releases = changelog.split(/^## /m).slice(1).reverse();
  return releases.flatMap((release) => {
    const version = /^\S+/.exec(release)![0];
    const section = release.split(/^### /m).find((part) => part.startsWith("Upgrade steps")) ?? "";
    const items = section.split(/^- /m).slice(1);
    return items.map((item) => parseStep(version, item));
  });
}

function valuesOf(answers: Answers, name: string): string[] {
  if (name === "transport") return transportsOf(answers);
  if (name === "auth" && answers.transport === "stdio") return [];
  return [String(answers[name as keyof Answers] ?? false)];
}

/** The steps for a project that comes from version `from`, and runs with any of these answers. */
export const stepsFor = (
  changelog: string,
  from: string,
  variants: Answers[],
  codeHasAny: (words: string[]) => boolean,
): UpgradeStep[] =>
  parseSteps(changelog)
    .filter(({ version }) => isNewer(version, from))
    .filter(({ conditions }) =>
      variants.some((answers) =>
        conditions.every(([name, values]) =>
          name === "code"
            ? codeHasAny(values)
            : valuesOf(answers, name).some((value) => values.includes(value)),
        ),
      ),
    )
    .map(({ version, text }) => ({ version, text }));
