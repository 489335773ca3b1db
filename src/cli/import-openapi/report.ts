import type { ImportReport } from "../../commands/import-openapi.js";
import { printable } from "../../openapi/prose.js";
import { describeCost } from "../../openapi/select.js";

export function importText(report: ImportReport): string {
  const { added, existing, skipped, settings, baseUrl, file, tokens, notes } = report;
  const lines = [
    ...added.flatMap(({ name, operation, renamedFrom }) =>
      renamedFrom
        ? `Renamed ${operation} to ${name}: ${renamedFrom} is too long or not unique.`
        : [],
    ),
    ...skipped.map(({ operation, reason }) => `Skipped ${operation}: ${reason}.`),
    added.length > 0
      ? `Imported ${describeCost(added.length, tokens)} in the tool list.`
      : "Imported no new tool.",
    existing.length > 0 && `${existing.length} imported before: left untouched.`,
    baseUrl && `They call ${baseUrl}, as set in ${file}.`,
    settings.length > 0 && `Their credentials go in .env: ${settings.join(", ")}.`,
    ...notes,
  ];
  return lines
    .filter((line) => typeof line === "string")
    .map(printable)
    .join("\n");
}
