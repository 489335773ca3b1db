// With --write, a benchmark puts its figures into docs/performance.md.
import { readFileSync, writeFileSync } from "node:fs";

const page = new URL("../docs/performance.md", import.meta.url);
const isWriting = process.argv.includes("--write");

/** The command's other arguments. */
export const args = process.argv.slice(2).filter((arg) => arg !== "--write");

function edit(pattern, replace) {
  if (isWriting) writeFileSync(page, readFileSync(page, "utf8").replace(pattern, replace));
}

/** Puts each table in place of the one whose first heading is the same. */
export function recordTables(tables) {
  const firstHeading = (table) => table.split("|")[1];
  edit(
    /^\|.*(\n\|.*)+/gm,
    (old) => tables.find((table) => firstHeading(table) === firstHeading(old)) ?? old,
  );
}

/** Fills in the last cell of the row that begins with this script's name. */
export function recordResult(script, result) {
  edit(/^(\| `([\w.-]+)` \|.*\|)[^|\n]*\|$/gm, (row, start, name) =>
    name === script ? `${start} ${result} |` : row,
  );
}
