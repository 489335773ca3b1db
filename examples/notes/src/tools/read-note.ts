import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { defineTool, image, reply, ToolError } from "../runtime/index.js";
import { isNote, typeOf } from "../vault.js";

export const readNote = defineTool({
  name: "read_note",
  description: "Read a whole note, or see an image that a note links to.",
  effect: "read",
  media: true,
  maxResultChars: 500_000,
  input: z.object({ path: z.string().max(1000).describe("A path from the top of the notes") }),
  async run({ path }, ctx) {
    const bytes = await ctx.services.vault.read(path);
    if (!bytes) throw new ToolError(`There is no note ${path}. Find its path with search_notes.`);
    if (!isNote(path)) return reply({ content: [image(bytes, typeOf(path)!)] });
    if (!isUtf8(bytes)) throw new ToolError(`${path} is not UTF-8. Its resource has the bytes.`);
    return bytes.toString();
  },
});
