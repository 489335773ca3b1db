import { z } from "zod";
import type { ResourceDefinition } from "../../api/resource.js";
import { checkEach, itemShape } from "./definitions.js";
import { Input } from "./input.js";

export interface Resource {
  definition: ResourceDefinition;
  isTemplate: boolean;
  /** The type of all that it serves, if there is one. */
  mimeType?: string;
  variables: Input;
}

const shape = itemShape.extend({ uri: z.string(), read: z.function() });

export function prepareResources(definitions: ResourceDefinition[]): Resource[] {
  const uris = new Set<string>();
  return checkEach("Resource", definitions, shape, (definition) => {
    const { uri } = definition;
    if (!/^[a-z][a-z\d+.-]*:/i.test(uri)) throw new Error("its uri needs a scheme, as in app://x");
    if (uris.has(uri)) throw new Error(`${uri} is used twice`);
    uris.add(uri);

    const variables = new Input(definition.variables);
    const expressions = uri.match(/\{[^{}]+\}/g) ?? [];
    const names = expressions.flatMap((expression) => expression.match(/[\w%][\w%.-]*/g) ?? []);
    const unchecked = names.find((name) => !variables.json.properties![name]);
    if (unchecked) throw new Error(`{${unchecked}} needs a schema in variables`);
    if (definition.list && names.length === 0) throw new Error("only a template can have a list");
    const mimeType = typeof definition.mimeType === "string" ? definition.mimeType : undefined;
    return { definition, isTemplate: names.length > 0, mimeType, variables };
  });
}
