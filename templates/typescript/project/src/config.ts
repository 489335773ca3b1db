import { z } from "zod";

/**
 * Your own settings, read from flags, the environment and .env: BILLING_URL is also --billing-url.
 * A missing or wrong one stops start-up with its name. List each in .env.example too.
 */
export const settings = z.object({
  // BILLING_URL: z.url().describe("Where the billing API is."),
});

/** The settings that may be given as bare arguments, in order. */
export const positionals: (keyof Config)[] = [];

export type Config = z.output<typeof settings>;
