// MiniSearch ranks the tools by BM25. This file chooses what it reads, and how much each part counts.
import MiniSearch from "minisearch";
import type { JsonSchema } from "../engine/catalogue/json-schema.js";
import type { Tool } from "../engine/catalogue/tools.js";
import { synonymsOf, termOf, wordsOf } from "./words.js";

/** Gives the tools that match a request, the best first. */
export type Ranking = (query: string) => Tool[];

const WEIGHTS = { name: 2, summary: 2, details: 0.7, arguments: 0.5 };
const SYNONYM_WEIGHT = 0.8;
/** For each word of a tool's summary that the request does not have. */
const UNASKED_PENALTY = 0.3;

export function rankingOf(tools: Tool[]): Ranking {
  const texts = tools.map((tool, id) => ({ id, ...textsOf(tool) }));
  const summaries = texts.map(({ summary }) => termsOf(summary));
  const index = new MiniSearch({
    fields: Object.keys(WEIGHTS),
    tokenize: wordsOf,
    processTerm: termOf,
  });
  index.addAll(texts);

  /** By tool: the score of the word, or of the one synonym that suits the tool best. */
  function scoresFor(word: string): Map<number, number> {
    const scores = new Map<number, number>();
    for (const each of [word, ...synonymsOf(word)]) {
      const weight = each === word ? 1 : SYNONYM_WEIGHT;
      for (const { id, score } of index.search(each, { boost: WEIGHTS })) {
        scores.set(id, Math.max(scores.get(id) ?? 0, weight * score));
      }
    }
    return scores;
  }

  return (query) => {
    const words = [...new Set(wordsOf(query))];
    const asked = termsOf([...words, ...words.flatMap(synonymsOf)].join(" "));
    const matches = new Map<number, number[]>();
    for (const [id, score] of words.flatMap((word) => [...scoresFor(word)])) {
      matches.set(id, [...(matches.get(id) ?? []), score]);
    }
    const ranked = [...matches].map(([id, scores]) => {
      // "Delete a repository" suits that request better than "Delete a repository's webhook".
      const unasked = summaries[id]!.filter((term) => !asked.includes(term)).length;
      const sum = scores.reduce((total, score) => total + score);
      return { id, score: (sum * scores.length) / (1 + UNASKED_PENALTY * Math.min(unasked, 6)) };
    });
    return ranked.sort((a, b) => b.score - a.score).map(({ id }) => tools[id]!);
  };
}

function termsOf(text: string): string[] {
  return [...new Set(wordsOf(text).flatMap((word) => termOf(word) ?? []))];
}

function textsOf({ definition, input }: Tool): Record<keyof typeof WEIGHTS, string> {
  const { name, title = "", description } = definition;
  const [summary, ...details] = description.replace(/\]\([^()]*\)/g, "").split(/\n|(?<=\.) /);
  const fields = Object.entries(input.json.properties ?? {}) as [string, JsonSchema][];
  return {
    name,
    summary: `${title} ${summary}`,
    details: details.join(" "),
    arguments: fields.flatMap(([key, field]) => [key, ...choicesOf(field)]).join(" "),
  };
}

/** An argument's values say what a tool can do: `state: "closed"` closes something. */
function choicesOf(field: JsonSchema): unknown[] {
  return field.enum ?? field.anyOf?.flatMap(choicesOf) ?? [];
}
