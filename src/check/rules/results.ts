// What a model gets of a tool's result. Claude Code and Codex show only structuredContent when
// there is one, and Gemini CLI shows only the content.
import { runInNewContext } from "node:vm";
import { Ajv2020 } from "ajv/dist/2020.js";
import type { Observation } from "../findings.js";
import {
  asList,
  asObject,
  isObject,
  isTooDeep,
  type JsonObject,
  tryParse,
} from "../../core/json.js";
import { limits } from "../limits.js";
import { clip, count, quote } from "../text.js";
import type { Tool } from "../tool-list.js";

const maxResultLength = 40_000;

/** The words in a text, or in the keys and values of JSON. Numbers have too many spellings. */
function wordsOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(wordsOf);
  if (isObject(value)) return Object.entries(value).flatMap(wordsOf);
  return (
    String(value)
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  );
}

function textsBeyond(structured: unknown, texts: string[]): string[] {
  const known = new Set(wordsOf(structured));
  const isKnown = (value: unknown): boolean => wordsOf(value).every((word) => known.has(word));
  return texts.filter((text) => {
    const json = tryParse(text);
    const isJson = json !== undefined && !isTooDeep(json);
    return !isKnown(text) && !(isJson && isKnown(json));
  });
}

/** Why the value does not fit. A schema that cannot be compiled, or run in time, gives no verdict. */
function misfit(schema: JsonObject, value: unknown): string | undefined {
  const ajv = new Ajv2020({ strict: false, validateSchema: false, validateFormats: false });
  const fits = (): unknown => ajv.validate({ ...schema, $async: false }, value);
  try {
    // The time limit stops a server's pattern that backtracks without end.
    if (runInNewContext("fits()", { fits }, { timeout: limits.validationMs })) return undefined;
  } catch {
    return undefined;
  }
  return clip(ajv.errorsText(ajv.errors, { dataVar: "structuredContent" }));
}

export function* observeResult(tool: Tool, result: JsonObject): Generator<Observation> {
  const name = clip(tool.name, 70);
  const { structuredContent: structured } = result;
  const blocks = asList(result.content).map(asObject);
  const texts = blocks.map(({ text }) => text).filter((text) => typeof text === "string");

  const json = JSON.stringify(structured ?? "");
  const size = Math.max(texts.join("").length, json.length);
  if (size > maxResultLength) {
    yield { id: "result-size", seen: `${name}: ${count(size, "character")}` };
  }
  if (isObject(tool.outputSchema)) {
    const why =
      structured == null ? "there is no structuredContent" : misfit(tool.outputSchema, structured);
    if (why) yield { id: "result-schema", seen: `${name}: ${why}` };
  }
  if (structured == null) return;

  if (!texts.some((text) => text.trim())) yield { id: "result-no-text", seen: name };
  for (const text of textsBeyond(structured, texts)) {
    yield { id: "result-text-dropped", seen: `${name}: ${quote(text)}` };
  }
  for (const { type, uri } of blocks.filter((block) => block.type !== "text")) {
    if (type === "resource_link" && json.includes(JSON.stringify(String(uri)).slice(1, -1)))
      continue;
    yield { id: "result-media-dropped", seen: `${name}: a block of type ${quote(type)}` };
  }
}

/** Judges the `params` of each question that a tool put to its user. We answered none of them. */
export function* observeQuestions(tool: Tool, questions: JsonObject[]): Generator<Observation> {
  for (const { mode, message, requestedSchema } of questions) {
    if (mode !== "url" && asList(asObject(requestedSchema).required).length === 0) {
      yield { id: "question-unasked", seen: `${clip(tool.name, 70)}: ${quote(message)}` };
    }
  }
}
