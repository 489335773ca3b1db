import type { Icon, Meta } from "./content.js";
import type { Context } from "./context.js";

/** What tools, resources and prompts have in common. */
export interface ItemDefinition {
  name: string;
  title?: string;
  description: string;
  icons?: Icon[];
  _meta?: Meta;
  /** Scopes that an HTTP caller must all hold. */
  scopes?: string[];
  /** The most characters of text in its result, in place of MCP_MAX_RESULT_CHARS. */
  maxResultChars?: number;
}

/**
 * For each variable or argument, a function that suggests values. It gets what was typed so far,
 * and the other arguments that the user has already filled in.
 */
export type Completers<Values> = {
  [Name in keyof Values]?: (
    typed: string,
    ctx: Context,
    others: Partial<Record<keyof Values, string>>,
  ) => string[] | Promise<string[]>;
};
