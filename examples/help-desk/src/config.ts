import { z } from "zod";

const secret = z.string().min(16);

export const settings = z.object({
  MCP_STORE_URL: z.url().describe("The database, which holds the tickets too."),
  FIRST_ADMIN_KEY: secret
    .optional()
    .describe("The API key of the user admin, while there is no other."),
  MAIL_WEBHOOK_TOKEN: secret.describe("The bearer token that the mail provider sends."),
  METRICS_TOKEN: secret.describe("The bearer token for /metrics."),
});

export const positionals: (keyof Config)[] = [];

export type Config = z.output<typeof settings>;
