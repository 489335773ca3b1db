// Which operations become tools, by the flags or by asking.
import { featureNames } from "../../core/answers.js";
import { UsageError } from "../../core/errors.js";
import { TOOL_SEARCH } from "../../core/tool-search.js";
import { isLargeList } from "../../openapi/advice.js";
import type { Catalogue, Entry } from "../../openapi/catalogue.js";
import type { Skipped } from "../../openapi/operations.js";
import { printableLine } from "../../openapi/prose.js";
import { COMFORTABLE_TOOLS, costOf, describeTags, select } from "../../openapi/select.js";
import type { ImportOptions, ImportQuestions } from "./types.js";

export interface Choice {
  /** Chosen, and not imported before. */
  fresh: Entry[];
  /** Chosen, but imported before. */
  existing: Entry[];
  /** All that the API will have. */
  listed: Entry[];
  skipped: Skipped[];
  wantsSearch: boolean;
}

/** `known` has the operations that were imported before. */
export async function chooseTools(
  catalogue: Catalogue,
  { known, hasSearch }: { known: Map<string, string>; hasSearch: boolean },
  options: ImportOptions,
  ask?: ImportQuestions,
): Promise<Choice> {
  const { tag: tags = [], operation: operations = [], path: paths = [] } = options;
  const { all = false, readOnly = false } = options;
  const { entries, failures } = select(catalogue, { tags, operations, paths, readOnly, all });
  if (entries.length === 0) throw nothingImported(failures);

  const isKnown = ({ operation }: Entry): boolean => known.has(operation);
  let wantsSearch = hasSearch || featureNames(options.with).includes(TOOL_SEARCH);
  let fresh = entries.filter((entry) => !isKnown(entry));
  const isChosen = all || readOnly || tags.length + operations.length + paths.length > 0;
  if (!isChosen) {
    if (ask && fresh.length > 0) fresh = await ask.tools(fresh);
    else if (fresh.length > COMFORTABLE_TOOLS && !wantsSearch) throw tooMany(fresh);
  }
  const listed = [...catalogue.entries.filter(isKnown), ...fresh];
  if (ask && !wantsSearch && fresh.length > 0 && isLargeList(listed)) {
    wantsSearch = await ask.toolSearch(listed);
  }
  const skipped = failures.map(({ operation, reason }) => ({ operation, reason }));
  return { fresh, existing: entries.filter(isKnown), listed, skipped, wantsSearch };
}

export function nothingImported(failures: Skipped[]): UsageError {
  const skipped = failures.map(({ operation, reason }) => ({ operation, reason }));
  const lines = skipped.map(
    ({ operation, reason }) => `\n  ${printableLine(`${operation}: ${reason}`)}`,
  );
  return new UsageError(`No operation could be imported:${lines.join("")}`, { skipped });
}

function tooMany(entries: Entry[]): UsageError {
  return new UsageError(
    `Importing everything makes ${costOf(entries)} in every conversation. Choose with --tag TAG, --path PATH, --operation ID or --read-only. Add --with tool-search to import all and list only a search tool, or --all to list them all. ${describeTags(entries)}`,
    {
      operations: entries.map(({ operation, id, spec, tags, tokens }) => ({
        operation,
        id,
        name: spec.name,
        tags,
        tokens,
      })),
    },
  );
}
