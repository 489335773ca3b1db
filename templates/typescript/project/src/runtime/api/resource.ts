import type { z } from "zod";
import type { Annotations, ListedResource } from "./content.js";
import type { Context } from "./context.js";
import type { Completers, ItemDefinition } from "./item.js";

export interface ResourceDefinition<
  Variables extends z.ZodObject = z.ZodObject,
> extends ItemDefinition {
  /** A fixed URI, or a template such as `shop://orders/{order_id}`. */
  uri: string;
  /** A template that serves several types gives a function of its variables. */
  mimeType?: string | ((variables: z.output<Variables>) => string | undefined);
  annotations?: Annotations;
  /** Checks the template's variables, once they are percent-decoded. A template needs it. */
  variables?: Variables;
  complete?: Completers<z.input<Variables>>;
  /** For a template: all of the caller's resources that it serves. The runtime pages them. */
  list?(ctx: Context): ListedResource[] | Promise<ListedResource[]>;
  /** Returns text, bytes or a JSON value; undefined if there is no such resource. */
  read(variables: z.output<Variables>, ctx: Context): unknown;
}

/** Export the result from src/resources/index.ts. */
export function defineResource<Variables extends z.ZodObject = z.ZodObject<{}>>(
  definition: ResourceDefinition<Variables>,
): ResourceDefinition {
  return definition as ResourceDefinition;
}
