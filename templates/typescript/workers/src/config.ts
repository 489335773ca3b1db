import { z } from "zod";

/**
 * Your own settings, read from .dev.vars and, once deployed, from Wrangler's variables and secrets.
 * A missing or wrong one gives every request a 503, and the log its name. List each in
 * .dev.vars.example too.
 */
export const settings = z.object({
  // BILLING_URL: z.url().describe("Where the billing API is."),
});

export type Config = z.output<typeof settings>;
