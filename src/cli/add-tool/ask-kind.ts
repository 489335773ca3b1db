import type { ToolRequest } from "../../core/item-request.js";
import type { Kind } from "../../core/tool-spec.js";
import { askChoice } from "../prompts.js";

const kindHints: Record<Kind | "read task", string> = {
  write: "mail, payments, another database: runs at most once per key",
  read: "changes nothing",
  idempotent: "a change that is harmless to repeat",
  rerunnable: "changes the store or its PostgreSQL tables, or calls an API that takes a key",
  task: "a write that takes long",
  "read task": "a read that takes long, such as a report",
  handle: "state between calls, with tools to create, read and update it",
};

const readingVerb =
  /^(get|list|search|find|read|show|fetch|lookup|look_up|query|count|describe|view|browse)(_|$)/;

/** A name like get_or_create_user starts as a read does, and is none. */
const soundsLikeRead = (name: string): boolean =>
  readingVerb.test(name) && !/_(and|or)_/.test(name);

export async function askKind(name: string): Promise<Pick<ToolRequest, "kind" | "effect">> {
  const likely = soundsLikeRead(name) ? "read" : "write";
  const kind = await askChoice(`What kind of tool is ${name}?`, kindHints, likely);
  return kind === "read task" ? { kind: "task", effect: "read" } : { kind };
}
