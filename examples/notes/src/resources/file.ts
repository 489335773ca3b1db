import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { defineResource } from "../runtime/index.js";
import { isNote, typeOf } from "../vault.js";

export const file = defineResource({
  name: "file",
  description: "A note or an image, exactly as it is on disk.",
  uri: "notes://vault/{+path}",
  variables: z.object({ path: z.string().max(1000) }),
  mimeType: ({ path }) => typeOf(path),
  list: async ({ services }) =>
    (await services.vault.list()).map((path) => ({
      uri: `notes://vault/${path.split("/").map(encodeURIComponent).join("/")}`,
      name: path,
      mimeType: typeOf(path),
    })),
  async read({ path }, { services }) {
    const bytes = await services.vault.read(path);
    return bytes && isNote(path) && isUtf8(bytes) ? bytes.toString() : bytes;
  },
});
