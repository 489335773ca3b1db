import { z } from "zod";
import { defineTool } from "../runtime/index.js";
import { isNote } from "../vault.js";

export const searchNotes = defineTool({
  name: "search_notes",
  description: "Find the notes whose path or text contains some words, in any letter case.",
  effect: "read",
  input: z.object({
    query: z.string().max(200).describe("The exact words. Empty finds every note"),
    limit: z.int().min(1).max(50).default(20).describe("How many notes at most"),
  }),
  output: z.object({
    notes: z.array(z.object({ path: z.string(), excerpt: z.string() })),
    more: z.boolean().describe("Whether further notes match"),
  }),
  async run({ query, limit }, { services: { vault }, signal }) {
    const pattern = new RegExp(query.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu");
    const notes = [];
    for (const path of (await vault.list()).filter(isNote)) {
      signal.throwIfAborted();
      // A note that cannot be read is still found by its path.
      const text = (await vault.read(path).catch(() => undefined))?.toString() ?? "";
      const at = text.search(pattern);
      if (at < 0 && !pattern.test(path)) continue;
      if (notes.length === limit) return { notes, more: true };
      const start = Math.max(0, at - 60);
      notes.push({ path, excerpt: text.slice(start, start + 200) });
    }
    return { notes, more: false };
  },
});
