// Keeps the tables of docs/performance.md as the benchmarks print them.
import { readFileSync, writeFileSync } from "node:fs";

const page = new URL("../docs/performance.md", import.meta.url);

/** Puts each table in place of the one whose first heading is the same. */
export function replaceTables(tables) {
  const firstHeading = (table) => table.split("|")[1];
  const replaced = readFileSync(page, "utf8").replace(
    /^\|.*(\n\|.*)+/gm,
    (old) => tables.find((table) => firstHeading(table) === firstHeading(old)) ?? old,
  );
  writeFileSync(page, replaced);
}
