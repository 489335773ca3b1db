import { z } from "zod";
import { defineTool } from "../runtime/index.js";

export const deleteNote = defineTool({
  name: "delete_note",
  description: "Delete a note for good.",
  effect: "write",
  input: z.object({ path: z.string().max(1000).describe("A path from search_notes") }),
  confirm: ({ path }) => `Delete ${path} for good?`,
  // A client that cannot show the question may still delete.
  confirmOptional: true,
  async run({ path }, ctx) {
    await ctx.services.vault.delete(path);
    return `Deleted ${path}.`;
  },
});
