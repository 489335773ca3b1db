import { defineServer } from "./runtime/index.js";

export default defineServer({
  title: "Notes",
  instructions: "Markdown notes in one folder. Find a note's path with search_notes, then read it.",
});
