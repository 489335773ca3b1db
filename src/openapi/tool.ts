import { maxDescriptionBytes } from "../core/answers.js";
import type { ApiTool, Binding, Location, RequestSpec, ValueSpec } from "../core/api-spec.js";
import type { Effect, Field } from "../core/tool-spec.js";
import { type Additions, setsHeader } from "./additions.js";
import { bodyOf } from "./body.js";
import type { Credentials } from "./credentials.js";
import type { Document } from "./document.js";
import { emptiableParameters, withEmptiness } from "./empty-paths.js";
import { readable } from "./html.js";
import { declaredParameters, HTTP_TOKEN, type Input, parameterInputs } from "./inputs.js";
import { Unimportable } from "./json.js";
import { argumentNames } from "./names.js";
import type { Operation } from "./operations.js";
import { prose } from "./prose.js";
import { acceptHeader, answersInJson, declaredHeaders } from "./responses.js";
import { mayBeText } from "./shapes.js";

const EFFECTS = new Map<string, Effect>([
  ["GET", "read"],
  ["HEAD", "read"],
  ["OPTIONS", "read"],
  ["QUERY", "read"],
  ["PUT", "idempotent"],
  ["DELETE", "idempotent"],
]);

/** The length of `ctx.idempotencyKey`. */
const KEY_LENGTH = 43;

export const effectOf = (method: string): Effect => EFFECTS.get(method) ?? "write";

export interface Surroundings {
  name: string;
  server: string;
  credentials: Credentials;
  additions: Additions;
}

export function toTool(
  document: Document,
  operation: Operation,
  { name, server, credentials, additions }: Surroundings,
): ApiTool {
  const { method, node, pathItem } = operation;
  if (!HTTP_TOKEN.test(method) || /^(TRACE|TRACK|CONNECT)$/i.test(method)) {
    throw new Unimportable(`${method} requests cannot be sent`);
  }
  // Some documents tell operations on one path apart by a fragment, which is never sent.
  const path = operation.path.replace(/#.*/s, "").replace(/^\/?/, "/");
  const effect = effectOf(method);
  const declared = declaredParameters(document, operation);
  let body = bodyOf(document, operation, declared);
  if (body && (method === "GET" || method === "HEAD")) {
    if (body.required) throw new Unimportable(`a ${method} request cannot have a body`);
    body = undefined;
  }

  const emptiable = emptiableParameters(document, operation, path, declared);
  const parameters = parameterInputs(document, path, declared)
    .filter((input) => input.in !== "header" || !setsHeader(additions, input.name))
    .map((input) => withEmptiness(input, emptiable));
  const { inputs, ...signing } = credentials.split(operation, parameters, body);
  const values = new Map<Input, ValueSpec>();
  for (const input of inputs) {
    if (input.secret) values.set(input, { from: "secret", secret: input.secret });
  }
  for (const input of inputs.filter(isIdempotencyKey)) {
    const { maxLength = KEY_LENGTH, description = "" } = input.shape as {
      maxLength?: number;
      description?: string;
    };
    const uuid = effect !== "write" || maxLength < KEY_LENGTH || /\b[ug]uid/i.test(description);
    // On a read it is something to look up.
    if (effect !== "read" || input.in === "header")
      values.set(input, { from: "idempotencyKey", uuid });
  }

  const asked = inputs.filter((input) => !values.has(input));
  const names = argumentNames(asked);
  const fields = asked.map((input, index): Field => {
    const { shape, optional, style, file, partType } = input;
    values.set(input, { from: "argument", argument: names[index]!, style, file, partType });
    return { name: names[index]!, shape, optional };
  });

  const bindings = (place: Location | "body"): Binding[] =>
    inputs
      .filter((input) => input.in === place)
      .map((input) => ({ name: input.name, value: values.get(input)! }));
  const accept = setsHeader(additions, "Accept") ? [] : acceptHeader(document, operation);
  const request: RequestSpec = {
    server,
    method,
    path,
    parameters: {
      path: bindings("path"),
      query: bindings("query"),
      header: [...accept, ...bindings("header")],
      cookie: bindings("cookie"),
    },
    body: body && {
      mediaType: body.mediaType,
      withoutFiles: body.withoutFiles,
      jsonPart: body.jsonPart,
      content: body.whole ? bindings("body")[0]!.value : bindings("body"),
    },
    mayBeEmpty: [...emptiable.keys()],
    picksFields: answersInJson(document, operation),
    ...signing,
    showHeaders: declaredHeaders(document, operation),
  };

  const about = (...parts: unknown[]) => prose(parts, maxDescriptionBytes, "\n\n");
  const description = about(
    node.deprecated === true ? "Deprecated." : undefined,
    about(readable(node.summary), readable(node.description)) ||
      about(readable(pathItem.summary), readable(pathItem.description)) ||
      operation.key,
  );
  const spec = { name, description, effect, input: fields, otherInput: body?.others };
  return { operation: operation.key, spec, request };
}

function isIdempotencyKey({ name, in: place, shape }: Input): boolean {
  if (place === "path" || !mayBeText(shape)) return false;
  return /(^|[-_])idempoten(cy|ce|t)[-_]?(key|token|id)$/i.test(name);
}
