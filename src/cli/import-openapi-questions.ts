import { autocompleteMultiselect, confirm, isCancel, log, text } from "@clack/prompts";
import { InterruptedError, messageOf } from "../core/errors.js";
import type { Entry } from "../openapi/catalogue.js";
import { printable } from "../openapi/prose.js";
import { byTag, COMFORTABLE_TOOLS, costOf } from "../openapi/select.js";
import { checkBaseUrl } from "../openapi/servers.js";

function answered<T>(answer: T): Exclude<T, symbol> {
  if (isCancel(answer)) throw new InterruptedError("Interrupted. Nothing was written.");
  return answer as Exclude<T, symbol>;
}

export async function baseUrl(): Promise<string> {
  const validate = (url = ""): string | undefined => {
    try {
      checkBaseUrl(url);
    } catch (error) {
      return messageOf(error).replace("--base-url", "It");
    }
  };
  const message = "The document does not say where the API is. What is its base URL?";
  return answered(await text({ message, placeholder: "https://api.example.com", validate }));
}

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
    picked = answered(
      await autocompleteMultiselect({
        message: "Which operations become tools? Type to search, Tab to select.",
        options: groups.map(({ label }, value) => ({ label: printable(label), value })),
        filter: (search, { label = "" }) => label.toLowerCase().includes(search.toLowerCase()),
        initialValues: picked,
        maxItems: 12,
        required: true,
      }),
    );
    const members = new Set(picked.flatMap((index) => groups[index]!.members));
    const chosen = entries.filter((entry) => members.has(entry));
    if (chosen.length <= COMFORTABLE_TOOLS) {
      log.info(`That makes ${costOf(chosen)}.`);
      return chosen;
    }
    const message = `That makes ${costOf(chosen)}. Models choose best among ${COMFORTABLE_TOOLS} or fewer. Import them all?`;
    if (answered(await confirm({ message, initialValue: false }))) return chosen;
  }
}
