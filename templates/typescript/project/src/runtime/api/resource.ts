import type { z } from "zod";
import type { Context } from "./context.js";

/** For each variable or argument, a function that suggests values from what was typed so far. */
export type Completers<Values> = {
  [Name in keyof Values]?: (typed: string, ctx: Context) => string[] | Promise<string[]>;
};

export interface ResourceDefinition<Variables extends z.ZodObject = z.ZodObject> {
  name: string;
  title?: string;
  description: string;
  /** A fixed URI, or a template such as `shop://orders/{order_id}`. */
  uri: string;
  mimeType?: string;
  /** Checks the template's variables, once they are percent-decoded. A template needs it. */
  variables?: Variables;
  complete?: Completers<z.input<Variables>>;
  scopes?: string[];
  /** Returns text, bytes or a JSON value; undefined if there is no such resource. */
  read(variables: z.output<Variables>, ctx: Context): unknown;
}

/** Export the result from src/resources/index.ts. */
export function defineResource<Variables extends z.ZodObject = z.ZodObject<{}>>(
  definition: ResourceDefinition<Variables>,
): ResourceDefinition {
  return definition as ResourceDefinition;
}
