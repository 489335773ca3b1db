import type { Transport } from "../core/answers.js";
import type { Agenda, Conversation } from "./conversation.js";
import type { Observation } from "./findings.js";
import type { Language } from "./language.js";
import type { Patience } from "./limits.js";
import { differences, type Era, type Tool, type ToolCall } from "./tool-list.js";

export interface SurveyOptions {
  patience: Patience;
  call?: ToolCall;
}

/** All that was learnt about a server on one transport. */
export interface Survey {
  transport: Transport;
  /** Those that answered. */
  eras: Era[];
  name?: string;
  language?: Language;
  tools?: Tool[];
  called?: boolean;
  observations: Observation[];
  notes: string[];
}

type Talk = (era: Era, agenda: Agenda) => Promise<Conversation>;

function compareEras(legacy: Conversation, modern: Conversation): Observation[] {
  if (legacy.refusal && modern.refusal) {
    // A 401, or a crash, explains the other era's refusal too.
    const refusals = [legacy.refusal, modern.refusal];
    const cause = refusals.find(({ id }) => id !== "not-mcp");
    return cause ? [cause] : refusals;
  }
  if (modern.refusal) return [{ ...modern.refusal, id: "legacy-only" }];
  if (legacy.refusal) return [{ ...legacy.refusal, id: "modern-only" }];
  if (!legacy.tools || !modern.tools) return [];
  const found = differences(
    { source: "the modern era", tools: modern.tools },
    { source: "the legacy era", tools: legacy.tools },
  );
  return found.map((seen) => ({ id: "era-mismatch", seen }));
}

/** One era after the other: a server may hold a lock or a port, and `call` must be made only once. */
export async function surveyEras(
  transport: Transport,
  { call, patience }: SurveyOptions,
  talk: Talk,
): Promise<Survey> {
  const agenda = { call: call && { tool: call, seconds: patience.call } };
  let legacy = await talk("legacy", agenda);
  const modern = await talk("modern", legacy.called ? {} : agenda);
  // The first start may have gone into a download or a build.
  const wasWaking = legacy.refusal?.id === "no-answer" && !modern.refusal;
  if (wasWaking) legacy = await talk("legacy", {});
  const both = [modern, legacy];
  return {
    transport,
    eras: both.filter(({ refusal }) => !refusal).map(({ era }) => era),
    name: modern.name ?? legacy.name,
    tools: modern.tools ?? legacy.tools,
    called: legacy.called ?? modern.called,
    observations: [...compareEras(legacy, modern), ...legacy.observations, ...modern.observations],
    notes: wasWaking && !legacy.refusal ? ["It answered only at the second attempt."] : [],
  };
}
