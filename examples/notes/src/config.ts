import { z } from "zod";

export const settings = z.object({
  NOTES_DIR: z
    .string()
    .min(1)
    .meta({ description: "The folder that holds your notes.", path: "directory" }),
});

export const positionals: (keyof Config)[] = ["NOTES_DIR"];

export type Config = z.output<typeof settings>;
