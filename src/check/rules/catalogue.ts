import type { Level } from "../findings.js";
import type { languageNames } from "../language.js";
import { connectionRules, eraRules, errorRules, httpRules, stdioRules } from "./protocol-rules.js";
import { callRules, designRules, portabilityRules } from "./tool-rules.js";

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

export interface Rule extends RuleText {
  group: string;
}

const grouped = <Id extends string>(group: string, texts: Record<Id, RuleText>) =>
  Object.fromEntries(
    Object.entries<RuleText>(texts).map(([id, text]) => [id, { group, ...text }]),
  ) as Record<Id, Rule>;

/** The ids are a promise: scripts pass them to --ignore. */
export const rules = {
  ...grouped("Connection", connectionRules),
  ...grouped("Eras", eraRules),
  ...grouped("stdio", stdioRules),
  ...grouped("HTTP", httpRules),
  ...grouped("Errors", errorRules),
  ...grouped("Portability", portabilityRules),
  ...grouped("Tool design", designRules),
  ...grouped("Calls", callRules),
};

export type RuleId = keyof typeof rules;

export const ruleIds = Object.keys(rules) as RuleId[];
