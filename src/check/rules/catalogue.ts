import { connectionRules, eraRules, errorRules, httpRules, stdioRules } from "./protocol-rules.js";
import type { RuleText } from "./rule-text.js";
import { signInRules } from "./sign-in-rules.js";
import { callRules, designRules, portabilityRules } from "./tool-rules.js";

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
  ...grouped("Sign-in", signInRules),
  ...grouped("Errors", errorRules),
  ...grouped("Portability", portabilityRules),
  ...grouped("Tool design", designRules),
  ...grouped("Calls", callRules),
};

export type RuleId = keyof typeof rules;

export const ruleIds = Object.keys(rules) as RuleId[];
