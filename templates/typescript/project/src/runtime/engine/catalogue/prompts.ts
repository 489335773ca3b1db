import { z } from "zod";
import type { PromptDefinition } from "../../api/prompt.js";
import { checkEach, itemShape } from "./definitions.js";
import { Input } from "./input.js";

export interface Prompt {
  definition: PromptDefinition;
  input: Input;
}

const shape = itemShape.extend({ render: z.function() });

export function preparePrompts(definitions: PromptDefinition[]): Map<string, Prompt> {
  const prompts = checkEach("Prompt", definitions, shape, (definition) => ({
    definition,
    input: new Input(definition.input),
  }));
  return new Map(prompts.map((prompt) => [prompt.definition.name, prompt]));
}
