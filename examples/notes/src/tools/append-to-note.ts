import { z } from "zod";
import { defineTool } from "../runtime/index.js";

export const appendToNote = defineTool({
  name: "append_to_note",
  description: "Add text to the end of a note, or start a new note. No line break is added.",
  effect: "write",
  input: z.object({
    path: z.string().max(250).describe("The note's path, such as ideas/garden.md"),
    text: z.string().min(1).describe("What to add"),
  }),
  async run({ path, text }, ctx) {
    await ctx.services.vault.append(path, text);
    return `Added to ${path}.`;
  },
});
