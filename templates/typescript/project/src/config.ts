import { z } from "zod";

/**
 * Your own settings, read from the environment and .env. A missing or wrong one stops start-up
 * with its name. List each in .env.example too.
 */
export const settings = z.object({
  // BILLING_URL: z.url(),
});

export type Config = z.output<typeof settings>;
