import { expect, test } from "vitest";
// @ts-expect-error The benchmarks are JavaScript.
import { updatedTable } from "../bench/docs-page.js";

const table = (heading: string, ...rows: string[]) =>
  [`| ${heading} | Ratio |`, "|---|---|", ...rows].join("\n");

test("a benchmark replaces the rows that it measured, and leaves the others", () => {
  const old = table("Measure", "| Best rival (a) | 9 |", "| Start | 1 |");
  const stores = table("Store", "| Start | 3 |");

  expect(updatedTable(old, [stores, table("Measure", "| Best rival (b) | 4 |")])).toBe(
    table("Measure", "| Best rival (b) | 4 |", "| Start | 1 |"),
  );
  expect(updatedTable(old, [stores])).toBe(old);
});
