import type { Transport } from "../core/answers.js";
import { type Finding, toFindings } from "./findings.js";
import type { Language } from "./language.js";
import type { RuleId } from "./rules/catalogue.js";
import { type Cost, listCost, observeTools } from "./rules/tools.js";
import type { Survey } from "./survey.js";
import { clip, printable } from "./text.js";
import type { Era } from "./tool-list.js";

export interface ReportOptions {
  /** The name under which clients know the server. */
  name?: string;
  strict?: boolean;
  ignore?: readonly RuleId[];
}

export interface CheckReport {
  ok: boolean;
  /** Its own name for itself. */
  server?: string;
  /** Where it could be told. Findings then have the advice for that language only. */
  language?: Language;
  transports: { transport: Transport; eras: Era[]; tools?: number; called?: boolean }[];
  errors: number;
  warnings: number;
  findings: Finding[];
  /** The rules that found something and were silenced. */
  ignored: RuleId[];
  cost?: Cost;
  notes: string[];
}

export function report(
  surveys: readonly Survey[],
  { name, strict, ignore = [] }: ReportOptions,
): CheckReport {
  const server = surveys.find((survey) => survey.name)?.name;
  const known = { name: name ?? server ?? "", registered: name !== undefined };
  const language = surveys.find((survey) => survey.language)?.language;
  const all = toFindings(
    surveys.flatMap(({ observations, tools }) => [
      ...observations,
      ...(tools ? observeTools(tools, known) : []),
    ]),
    language,
  );
  const findings = all.filter(({ id }) => !ignore.includes(id));
  const errors = findings.filter(({ level }) => level === "error").length;
  const warnings = findings.filter(({ level }) => level === "warning").length;
  const listed = surveys.find(({ tools }) => tools)?.tools;
  return {
    ok: errors === 0 && !(strict && warnings > 0),
    server: server && printable(clip(server, 70)),
    language,
    transports: surveys.map(({ transport, eras, tools, called }) => ({
      transport,
      eras,
      tools: tools?.length,
      called,
    })),
    errors,
    warnings,
    findings,
    ignored: all.map(({ id }) => id).filter((id) => ignore.includes(id)),
    cost: listed && listCost(listed),
    notes: [...new Set(surveys.flatMap(({ notes }) => notes))].map(printable),
  };
}
