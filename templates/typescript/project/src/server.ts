import { defineServer } from "./runtime/index.js";

/**
 * What applies to the whole server. Every field is optional: title, instructions, icons, defaults,
 * middleware and visible, and over HTTP also routes and authenticate.
 */
export default defineServer({
  // instructions: "What the model should know before it uses the tools.",
});
