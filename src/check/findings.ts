import type { Language } from "./language.js";
import { type Rule, type RuleId, rules } from "./rules/catalogue.js";
import { type Level, levels } from "./rules/rule-text.js";
import { printable } from "./text.js";

/** One sighting of a fault. */
export interface Observation {
  id: RuleId;
  seen: string;
  /** Set where this case does less harm than its rule's worst. */
  level?: Level;
  /** Set where this case harms fewer clients than its rule names. */
  clients?: string[];
  /** Already made printable by `excerpt`. */
  stderr?: string;
}

/** All the sightings of one rule. Its text is safe to print. */
export interface Finding extends Rule {
  id: RuleId;
  seen: string[];
  stderr?: string;
}

/** A fault that ends the conversation with a server. */
export class Halt extends Error {
  constructor(readonly observation: Observation) {
    super(observation.seen);
  }
}

const maxSeen = 200;

function adviceFor({ sdks }: Rule, language?: Language): Rule["sdks"] {
  if (!language) return sdks;
  const advice = language !== "other" && sdks?.[language];
  return advice ? { [language]: advice } : undefined;
}

/** In the catalogue's order, each at the level of its worst sighting. */
export function toFindings(observations: readonly Observation[], language?: Language): Finding[] {
  return (Object.entries(rules) as [RuleId, Rule][]).flatMap(([id, rule]) => {
    const own = observations.filter((observation) => observation.id === id);
    const rank = ({ level = rule.level }: Observation): number => levels.indexOf(level);
    const [worst] = own.sort((a, b) => rank(a) - rank(b));
    if (!worst) return [];
    const all = [...new Set(own.map(({ seen }) => seen))];
    const seen = all.slice(0, maxSeen).map(printable);
    if (all.length > maxSeen) seen.push(`and ${all.length - maxSeen} more`);
    const clients = [...new Set(own.flatMap((each) => each.clients ?? rule.clients ?? []))];
    return {
      id,
      ...rule,
      sdks: adviceFor(rule, language),
      clients: clients.length > 0 ? clients : undefined,
      level: worst.level ?? rule.level,
      seen,
      stderr: worst.stderr || undefined,
    };
  });
}
