import type { z } from "zod";
import type { ContentBlock } from "./content.js";
import type { Context } from "./context.js";
import type { Completers, ItemDefinition } from "./item.js";

export interface PromptMessage {
  role: "user" | "assistant";
  content: ContentBlock;
}

type Rendered = string | PromptMessage[];

export interface PromptDefinition<Input extends z.ZodObject = z.ZodObject> extends ItemDefinition {
  /** Clients send every argument as text; numbers, booleans and lists are converted. */
  input?: Input;
  complete?: Completers<z.input<Input>>;
  /** A string becomes one message from the user. */
  render(input: z.output<Input>, ctx: Context): Rendered | Promise<Rendered>;
}

/** Export the result from src/prompts/index.ts. */
export function definePrompt<Input extends z.ZodObject = z.ZodObject<{}>>(
  definition: PromptDefinition<Input>,
): PromptDefinition {
  return definition as PromptDefinition;
}
