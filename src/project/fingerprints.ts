// Tells the author's work from the tools, resources, prompts and tests that we wrote.
import { createHash } from "node:crypto";
import { plainText } from "../core/text.js";
import type { Project } from "./project.js";

/** A source file in a form that no formatter changes; undefined if it does not parse. */
export type WithoutLayout = (path: string, text: string) => string | undefined;

export const fingerprint = (text: string): string =>
  createHash("sha256").update(plainText(text)).digest("hex").slice(0, 16);

/** Whether a file exists and is as we wrote it. A fingerprint is of its text, or of its bare form. */
export function isUntouched(project: Project, path: string, bare?: WithoutLayout): boolean {
  const text = project.files.read(path);
  const known = project.fingerprints[path];
  if (text === undefined) return false;
  return known === fingerprint(text) || known === fingerprint(bare?.(path, text) ?? text);
}

/** Version 0.1.0 took fingerprints of the exact text. This makes them outlast a formatter too. */
export function renewFingerprints(project: Project, bare?: WithoutLayout): void {
  for (const path of Object.keys(project.fingerprints)) {
    if (!isUntouched(project, path)) continue;
    const text = project.files.read(path)!;
    project.fingerprints[path] = fingerprint(bare?.(path, text) ?? text);
  }
}
