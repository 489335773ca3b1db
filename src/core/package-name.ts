import validate from "validate-npm-package-name";
import { UsageError } from "./errors.js";
import { kebabCase } from "./names.js";

/** The value of --name, which must be valid as it stands. */
export function checkPackageName(name: string): string {
  const { errors = [], warnings = [] } = validate(name);
  const [problem] = [...errors, ...warnings];
  if (!problem) return name;
  throw new UsageError(`--name cannot be "${name}": ${problem}. Try ${packageNameFrom(name)}.`);
}

/** A valid package name that is as close to `text` as can be. */
export function packageNameFrom(text: string): string {
  const slug = kebabCase(text).slice(0, 200);
  const candidates = [text, slug, `${slug}-mcp`];
  return (slug && candidates.find((name) => validate(name).validForNewPackages)) || "mcp-server";
}
