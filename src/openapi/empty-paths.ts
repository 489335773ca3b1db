// An empty path value makes `/files/{name}` into `/files/`, which is another resource. So it is
// allowed only where the document says so, or where a read's last value hints at it.
import { asList, type JsonObject } from "../core/json.js";
import type { Document } from "./document.js";
import type { Input } from "./inputs.js";
import { text } from "./json.js";
import { flatten } from "./merge.js";
import type { Operation } from "./operations.js";

/** The path parameters that may be empty, each with whether it may be left out too. */
export type Emptiable = Map<string, { optional: boolean }>;

const SAYS_EMPTY = /\b((may|can) be|leave|leave it|if|when) (empty|blank|omitted)\b|\bempty for\b/i;

export function emptiableParameters(
  document: Document,
  { method, node }: Operation,
  path: string,
  declared: JsonObject[],
): Emptiable {
  const emptiable: Emptiable = new Map();
  for (const parameter of declared) {
    const name = parameter.name as string;
    if (parameter.in !== "path" || !path.includes(`{${name}}`)) continue;
    const schema = parameter.schema ? flatten(document, parameter.schema) : parameter;
    const isDeclared =
      parameter.allowEmptyValue === true ||
      schema.default === "" ||
      asList(schema.enum).includes("");
    const isTold =
      SAYS_EMPTY.test(text(parameter.description) ?? "") || saysToOmit(node.description, name);
    // Generators write these without meaning it, so they count only where no harm is done.
    const isHinted =
      parameter["x-multi-segment"] === true ||
      parameter.required === false ||
      schema.minLength === 0;
    const endsRead = (method === "GET" || method === "HEAD") && path.endsWith(`{${name}}`);
    if (isDeclared || (endsRead && isTold)) emptiable.set(name, { optional: true });
    else if (endsRead && isHinted) emptiable.set(name, { optional: false });
  }
  return emptiable;
}

function saysToOmit(description: unknown, name: string): boolean {
  const omitted = (text(description) ?? "").matchAll(/\bif you omit (?:the )?[`:{]*([\w-]+)/gi);
  return [...omitted].some((match) => match[1] === name);
}

export function withEmptiness(input: Input, emptiable: Emptiable): Input {
  const found = input.in === "path" && emptiable.get(input.name);
  if (!found) return input;
  // A default that is not empty must still be filled in.
  return { ...input, optional: found.optional && input.shape.default === undefined };
}
