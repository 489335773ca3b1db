// What a tool takes from an operation's responses. Their schemas are ignored.
import type { Binding } from "../core/api-spec.js";
import { asObject, type JsonObject } from "../core/json.js";
import { JSON_TYPE } from "./body.js";
import type { Document } from "./document.js";
import { HTTP_TOKEN, mediaTypes } from "./inputs.js";
import { Unimportable } from "./json.js";
import type { Operation } from "./operations.js";

/** The runtime always shows these, or they tell a model nothing. */
const NEEDLESS_HEADERS =
  /^(link|location|retry-after|content-(type|length|encoding)|date|server|vary|cache-control|connection|set-cookie|access-control-.*)$/i;

function successes(document: Document, { node }: Operation): JsonObject[] {
  const all = Object.entries(asObject(node.responses));
  const declared = all.filter(([status]) => status.startsWith("2"));
  const responses = declared.length > 0 ? declared : all.filter(([status]) => status === "default");
  return responses.flatMap(([, response]) => {
    try {
      return [document.resolve(response)];
    } catch (error) {
      // A tool works without knowing its response.
      if (error instanceof Unimportable) return [];
      throw error;
    }
  });
}

function responseTypes(document: Document, operation: Operation): string[] {
  const declared = successes(document, operation);
  if (!document.swagger) return declared.flatMap(({ content }) => Object.keys(asObject(content)));
  return mediaTypes(operation.node.produces ?? document.root.produces);
}

/** A read that says nothing of its response most likely gives JSON too. */
export function answersInJson(document: Document, operation: Operation): boolean {
  const { method } = operation;
  const declared = successes(document, operation);
  const types = responseTypes(document, operation);
  const mayBeJson = types.length === 0 || types.some((type) => /json|\*\/\*/i.test(type));
  if (method === "GET" || method === "QUERY") return mayBeJson;
  const hasBody = types.length > 0 && !document.swagger;
  return method !== "HEAD" && mayBeJson && (hasBody || declared.some(({ schema }) => schema));
}

/** Requests ask for plain JSON first, which will not do for an API that answers in other types. */
export function acceptHeader(document: Document, operation: Operation): Binding[] {
  const offered = responseTypes(document, operation);
  const types = [...new Set(offered)].filter((type) => /^[\x20-\x7e]+$/.test(type));
  if (
    types.length === 0 ||
    types.some((type) => /^(application\/json|\*\/\*)\s*(;\s*charset|$)/i.test(type))
  )
    return [];
  const value = types.find((type) => JSON_TYPE.test(type)) ?? types.join(", ");
  return [{ name: "Accept", value: { from: "constant", value } }];
}

export function declaredHeaders(document: Document, operation: Operation): string[] {
  const names = successes(document, operation).flatMap(({ headers }) =>
    Object.keys(asObject(headers)),
  );
  return [...new Set(names)].filter(
    (name) => HTTP_TOKEN.test(name) && !NEEDLESS_HEADERS.test(name),
  );
}
