import { autocompleteMultiselect, log } from "@clack/prompts";
import type { Entry } from "../../openapi/catalogue.js";
import { printableLine } from "../../openapi/prose.js";
import { byPath, byTag, costOf } from "../../openapi/select.js";
import { checkBaseUrl } from "../../openapi/servers.js";
import { interruption } from "../../system/interrupt.js";
import { askText, askYesNo, unlessCancelled } from "../prompts.js";

export const baseUrl = (): Promise<string> =>
  askText("The document does not say where the API is. What is its base URL?", {
    placeholder: "https://api.example.com",
    check: (url) => checkBaseUrl(url, "It"),
  });

/** Offers everything, each tag (or path, without tags) and each operation, so that typing finds any of them. */
export async function tools(entries: Entry[]): Promise<Entry[]> {
  const tags = byTag(entries);
  const groups = [
    { label: `Everything: ${costOf(entries)}`, members: entries },
    ...[...(tags.size > 0 ? tags : byPath(entries))].map(([name, members]) => ({
      label: `${tags.size > 0 ? "Tag" : "Path"} ${name}: ${costOf(members)}`,
      members,
    })),
    ...entries.map((entry) => ({
      label: `${entry.spec.name}: ${entry.operation}`,
      members: [entry],
    })),
  ];
  const picked = await autocompleteMultiselect({
    message: "Which operations become tools? Type to search, Tab to select.",
    options: groups.map(({ label }, value) => ({ label: printableLine(label), value })),
    filter: (search, { label = "" }) => label.toLowerCase().includes(search.toLowerCase()),
    maxItems: 12,
    required: true,
    signal: interruption,
  });
  const members = new Set(unlessCancelled(picked).flatMap((index) => groups[index]!.members));
  const chosen = entries.filter((entry) => members.has(entry));
  log.info(`That makes ${costOf(chosen)}.`);
  return chosen;
}

export const toolSearch = (entries: Entry[]): Promise<boolean> =>
  askYesNo(
    `The list would have ${costOf(entries)}, in every conversation. List a search tool in their place?`,
  );
