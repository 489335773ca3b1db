// With --write, a benchmark puts its figures into docs/performance.md.
import { readFileSync, writeFileSync } from "node:fs";

const page = new URL("../docs/performance.md", import.meta.url);
const isWriting = process.argv.includes("--write");

/** The command's other arguments. */
export const args = process.argv.slice(2).filter((arg) => arg !== "--write");

function edit(pattern, replace) {
  if (isWriting) writeFileSync(page, readFileSync(page, "utf8").replace(pattern, replace));
}

/** A row's first cell, without a remark in brackets, such as the best rival's name. */
const labelOf = (row) => row.split("|")[1].replace(/\(.*\)/, "");

/** The one of `tables` with the first heading of `old`, and after it the rows that it lacks. */
export function updatedTable(old, tables) {
  const rows = tables.find((table) => labelOf(table) === labelOf(old))?.split("\n");
  if (!rows) return old;
  const measured = rows.map(labelOf);
  const [, , ...oldRows] = old.split("\n");
  return [...rows, ...oldRows.filter((row) => !measured.includes(labelOf(row)))].join("\n");
}

/** Puts each table in its place. A row that this run did not measure stays. */
export function recordTables(tables) {
  edit(/^\|.*(\n\|.*)+/gm, (old) => updatedTable(old, tables));
}

/** Fills in the last cell of the row that begins with this script's name. */
export function recordResult(script, result) {
  edit(/^(\| `([\w.-]+)` \|.*\|)[^|\n]*\|$/gm, (row, start, name) =>
    name === script ? `${start} ${result} |` : row,
  );
}
