import { oneOf, UsageError } from "./errors.js";
import { type Effect, effects, type Kind, kinds } from "./tool-spec.js";

const starterSets = ["shop", "hello"] as const;
export type StarterSet = (typeof starterSets)[number];

export interface ToolList {
  sets: StarterSet[];
  own: { name: string; kind: Kind; effect?: Effect }[];
}

/** Parses the value of --tools, such as `hello,send_invoice:write,report:task:read`. */
export function parseToolList(text: string): ToolList {
  const list: ToolList = { sets: [], own: [] };
  for (const entry of text.split(",").map((part) => part.trim())) {
    const colon = entry.lastIndexOf(":");
    const set = starterSets.find((name) => name === entry.toLowerCase());
    const [, task, effect = ""] = /^(.*):task:([^:]*)$/i.exec(entry) ?? [];
    if (task !== undefined) {
      const what = `--tools: the effect of ${task}`;
      list.own.push({ name: task, kind: "task", effect: oneOf(what, effect, effects) });
    } else if (colon >= 0) {
      const name = entry.slice(0, colon);
      const kind = oneOf(`--tools: the kind of ${name}`, entry.slice(colon + 1), kinds);
      list.own.push({ name, kind });
    } else if (set) {
      if (!list.sets.includes(set)) list.sets.push(set);
    } else if (!/^(none)?$/i.test(entry)) {
      throw new UsageError(
        `--tools: "${entry}" is not a starter set (${starterSets.join(", ")}, none). For a tool of your own, write ${entry}:KIND, with one of: ${kinds.join(", ")}.`,
      );
    }
  }
  return list;
}
