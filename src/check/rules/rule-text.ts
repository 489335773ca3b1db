import type { languageNames } from "../language.js";

export const levels = ["error", "warning", "info"] as const;
export type Level = (typeof levels)[number];

export interface RuleText {
  /** Of its worst case. */
  level: Level;
  title: string;
  /** The clients that are known to suffer. */
  clients?: string[];
  fix: string;
  /** Where the fix differs between SDKs. */
  sdks?: Partial<Record<keyof typeof languageNames, string>>;
}
