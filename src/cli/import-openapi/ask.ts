import { autocompleteMultiselect, isCancel, log } from "@clack/prompts";
import { InterruptedError } from "../../core/errors.js";
import type { Entry } from "../../openapi/catalogue.js";
import { printable } from "../../openapi/prose.js";
import { byTag, COMFORTABLE_TOOLS, costOf } from "../../openapi/select.js";
import { checkBaseUrl } from "../../openapi/servers.js";
import { interruption } from "../../system/interrupt.js";
import { askText, askYesNo } from "../prompts.js";

export const baseUrl = (): Promise<string> =>
  askText("The document does not say where the API is. What is its base URL?", {
    placeholder: "https://api.example.com",
    check: (url) => checkBaseUrl(url, "It"),
  });

/** Offers everything, each tag, and each operation, so that typing finds any of them. */
export async function tools(entries: Entry[]): Promise<Entry[]> {
  const groups = [
    { label: `Everything: ${costOf(entries)}`, members: entries },
    ...[...byTag(entries)].map(([tag, members]) => ({
      label: `Tag ${tag}: ${costOf(members)}`,
      members,
    })),
    ...entries.map((entry) => ({
      label: `${entry.spec.name}: ${entry.operation}`,
      members: [entry],
    })),
  ];
  for (let picked: number[] = []; ;) {
    const answer = await autocompleteMultiselect({
      message: "Which operations become tools? Type to search, Tab to select.",
      options: groups.map(({ label }, value) => ({ label: printable(label), value })),
      filter: (search, { label = "" }) => label.toLowerCase().includes(search.toLowerCase()),
      initialValues: picked,
      maxItems: 12,
      required: true,
      signal: interruption,
    });
    if (isCancel(answer)) throw new InterruptedError("Cancelled. Nothing was written.");
    picked = answer;
    const members = new Set(picked.flatMap((index) => groups[index]!.members));
    const chosen = entries.filter((entry) => members.has(entry));
    if (chosen.length <= COMFORTABLE_TOOLS) {
      log.info(`That makes ${costOf(chosen)}.`);
      return chosen;
    }
    const message = `That makes ${costOf(chosen)}. Models choose best among ${COMFORTABLE_TOOLS} or fewer. Import them all?`;
    if (await askYesNo(message)) return chosen;
  }
}
