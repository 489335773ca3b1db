import { z } from "zod";
import { StartupError } from "../../api/errors.js";

/** The deadline of the author's code, unless a tool names its own. Clients wait 60 seconds. */
export const DEFAULT_TIMEOUT_SECONDS = 55;

/** What tools, resources and prompts have in common. */
export const itemShape = z.object({
  name: z.string().regex(/^[a-z][a-z0-9_]*$/, "use lower-case letters, digits and underscores"),
  description: z.string().trim().min(1, "say what it is for"),
  scopes: z.array(z.string().regex(/^[!#-[\]-~]+$/, "no spaces or quotes")).optional(),
  maxResultChars: z.int().positive().optional(),
});

/** Prepares every definition, or stops start-up with all that is wrong, by name. */
export function checkEach<Definition extends { name: string }, Prepared>(
  kind: "Tool" | "Resource" | "Prompt",
  definitions: Definition[],
  shape: z.ZodType,
  prepare: (definition: Definition) => Prepared,
): Prepared[] {
  const names = new Set<string>();
  const problems: string[] = [];
  const prepared = definitions.flatMap((definition) => {
    try {
      if (definition?.name === undefined) {
        throw new Error(`export only define${kind}() results from the folder's index.ts`);
      }
      const issue = shape.safeParse(definition).error?.issues[0];
      if (issue) throw new Error(`${issue.path.join(".")}: ${issue.message}`);
      if (names.has(definition.name)) throw new Error("the name is used twice");
      names.add(definition.name);
      return [prepare(definition)];
    } catch (error) {
      const name = definition?.name ?? "without a name";
      problems.push(`\n  ${kind} ${name}: ${(error as Error).message}`);
      return [];
    }
  });
  if (problems.length > 0) throw new StartupError(`Correct these definitions:${problems.join("")}`);
  return prepared;
}
