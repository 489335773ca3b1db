// Tells the author's work from the tools, resources, prompts and tests that we wrote.
import { createHash } from "node:crypto";
import { plainText } from "../core/text.js";
import type { Project } from "./project.js";

/** What a language knows of its files. Without it, a formatter's changes count as edits. */
export interface Layout {
  /** A source file in a form that no formatter changes; undefined if it does not parse. */
  withoutLayout?(path: string, text: string): string | undefined;
  /** The text that this version gives a starter set's file. */
  starterText?(project: Project, path: string): string | undefined;
}

export const fingerprint = (text: string): string =>
  createHash("sha256").update(plainText(text)).digest("hex").slice(0, 16);

const bareFingerprint = (layout: Layout, path: string, text: string): string =>
  fingerprint(layout.withoutLayout?.(path, text) ?? text);

/** The text that a fingerprint was taken of, if it is a starter's that this version still has. */
function originalOf(project: Project, path: string, layout: Layout): string | undefined {
  const text = layout.starterText?.(project, path);
  return text && fingerprint(text) === project.fingerprints[path] ? text : undefined;
}

/**
 * Whether a file exists and is as we wrote it. A fingerprint is of the text without its layout or,
 * for a starter's file and for any file of 0.1.0, of the exact text.
 */
export function isUntouched(project: Project, path: string, layout: Layout = {}): boolean {
  const text = project.files.read(path);
  const known = project.fingerprints[path];
  if (text === undefined) return false;
  if (known === fingerprint(text)) return true;
  const original = originalOf(project, path, layout);
  const expected = original ? bareFingerprint(layout, path, original) : known;
  return expected === bareFingerprint(layout, path, text);
}

/** Turns fingerprints of exact texts into ones that ignore layout, unless `starterText` has the text. */
export function renewFingerprints(project: Project, layout: Layout): void {
  for (const path of Object.keys(project.fingerprints)) {
    if (!isUntouched(project, path) || originalOf(project, path, layout)) continue;
    project.fingerprints[path] = bareFingerprint(layout, path, project.files.read(path)!);
  }
}
