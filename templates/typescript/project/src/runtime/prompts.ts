import type { GetPromptResult, PromptMessage } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { PromptDefinition } from "./api/prompt.js";
import type { App } from "./app.js";
import { fromText, parseArguments } from "./call/arguments.js";
import type { Exchange } from "./call/call.js";
import { guarded } from "./call/guarded.js";
import { checkSize, cleanBlock } from "./call/results.js";
import { checkEach, describedShape } from "./definitions.js";
import { toJsonSchema, type JsonSchema } from "./json-schema.js";

export interface Prompt {
  definition: PromptDefinition;
  input: z.ZodObject;
  json: JsonSchema;
}

const shape = describedShape.extend({ render: z.function() });

export function preparePrompts(definitions: PromptDefinition[]): Prompt[] {
  return checkEach("Prompt", definitions, shape, (definition) => {
    const { input = z.object({}) } = definition;
    return { definition, input, json: toJsonSchema(input, "input") };
  });
}

export function getPrompt(
  app: App,
  { definition, input, json }: Prompt,
  args: unknown,
  exchange: Exchange,
): Promise<GetPromptResult> {
  return guarded(app, exchange, { prompt: definition.name }, definition.scopes, async (ctx) => {
    const values = await parseArguments(input, fromText(args, json, app.settings));
    const rendered = await definition.render(values, ctx);
    const given: PromptMessage[] =
      typeof rendered === "string"
        ? [{ role: "user", content: { type: "text", text: rendered } }]
        : rendered;
    const messages = given.map(({ role, content }) => ({ role, content: cleanBlock(content) }));
    checkSize(
      messages.map(({ content }) => content),
      app.settings,
    );
    return { messages };
  });
}
