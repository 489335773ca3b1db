import { z } from "zod";
import { toJsonSchema, type JsonSchema } from "./json-schema.js";
import { forArguments } from "./wire-schema.js";
import { mayBeAsync } from "./zod-parts.js";

/** The arguments of a tool or prompt, or the variables of a resource. */
export class Input {
  /** What clients are shown. */
  readonly json: JsonSchema;
  #checker?: { schema: z.ZodType; mayBeAsync: boolean };

  constructor(private readonly given: z.ZodType = z.object({})) {
    this.json = toJsonSchema(given, "input");
  }

  /** What checks them. It is built at the first call, to keep start-up short. */
  get checker(): { schema: z.ZodType; mayBeAsync: boolean } {
    return (this.#checker ??= {
      schema: forArguments(this.given),
      mayBeAsync: mayBeAsync(this.given),
    });
  }
}
