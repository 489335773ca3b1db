import type { ImportReport } from "../../commands/import-openapi/types.js";
import { printableLine } from "../../openapi/prose.js";
import { describeCost } from "../../openapi/select.js";

const MAX_RENAMED = 10;

export function importText(report: ImportReport): string {
  const { added, existing, skipped, settings, baseUrl, file, tokens, notes } = report;
  const renamed = added.filter(({ renamedFrom }) => renamedFrom);
  const place = report.toolSearch ? ", which tool search keeps out of" : " in";
  const lines = [
    ...renamed
      .slice(0, MAX_RENAMED)
      .map(
        ({ name, operation, renamedFrom }) =>
          `Renamed ${operation} to ${name}: ${renamedFrom} is too long or not unique.`,
      ),
    renamed.length > MAX_RENAMED &&
      `Renamed ${renamed.length - MAX_RENAMED} more, which --json lists.`,
    ...skipped.map(({ operation, reason }) => `Skipped ${operation}: ${reason}.`),
    added.length > 0
      ? `Imported ${describeCost(added.length, tokens)}${place} the tool list.`
      : "Imported no new tool.",
    existing.length > 0 && `${existing.length} imported before: left untouched.`,
    baseUrl && `They call ${baseUrl}, as set in ${file}.`,
    settings.length > 0 && `Their credentials go in ${report.envFile}: ${settings.join(", ")}.`,
    ...notes,
  ];
  return lines
    .filter((line) => typeof line === "string")
    .map(printableLine)
    .join("\n");
}
