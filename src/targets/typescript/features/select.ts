// What the features that a project's answers select add to its files.
import { type Answers, hasFeature } from "../../../core/answers.js";
import type { Feature } from "./feature.js";
import { features } from "./index.js";

const selected = (answers: Answers): Feature[] =>
  features.filter(({ name, selectedBy }) =>
    selectedBy ? selectedBy(answers) : hasFeature(answers, name),
  );

/** The names that `--with` takes. */
export const optionalFeatures = (): string[] =>
  features.filter(({ selectedBy }) => !selectedBy).map(({ name }) => name);

/** Whether a path of the project template belongs to features, none of which is selected. */
export function isOfOtherFeature(path: string, answers: Answers): boolean {
  const owns = ({ paths }: Feature) => paths.some((start) => path.startsWith(start));
  return features.some(owns) && !selected(answers).some(owns);
}

export const featurePackages = (
  answers: Answers,
  group: "dependencies" | "devDependencies",
): string[] => selected(answers).flatMap((feature) => feature[group] ?? []);

export const featureSettings = (answers: Answers): string[] =>
  selected(answers).flatMap(({ envExample }) => envExample?.trim() ?? []);

/** The text of src/runtime/features.ts, from the template's, whose list is empty. */
export function listFeatures(template: string, answers: Answers): string {
  const exports = selected(answers).flatMap(({ runtimeExport }) => runtimeExport ?? []);
  const imports = exports.map(({ name, from }) => `import { ${name} } from "${from}";\n`);
  return template
    .replace(/^(import .*\n)+/m, (lines) => lines + imports.join(""))
    .replace("= [];", `= [${exports.map(({ name }) => name).join(", ")}];`);
}
