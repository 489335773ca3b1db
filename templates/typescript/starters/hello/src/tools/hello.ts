import { z } from "zod";
import { defineTool } from "../runtime/index.js";

export const hello = defineTool({
  name: "hello",
  description: "Greet someone by name.",
  effect: "read",
  input: z.object({ name: z.string().min(1).max(100).default("world").describe("Who to greet") }),
  output: z.object({ greeting: z.string() }),
  async run({ name }) {
    return { greeting: `Hello, ${name}!` };
  },
});
