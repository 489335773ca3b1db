import type { Kind } from "../../core/tool-spec.js";
import { askChoice } from "../prompts.js";

const kindHints: Record<Kind, string> = {
  write: "mail, payments, your own SQL: runs at most once per key",
  read: "changes nothing",
  idempotent: "a change that is harmless to repeat",
  rerunnable: "changes the server's own store, or calls an API that takes a key",
  task: "a write that takes long",
  handle: "state between calls, with tools to create, read and update it",
};

export const askKind = (name: string): Promise<Kind> =>
  askChoice(`What kind of tool is ${name}?`, kindHints, "write");
