import { styleText } from "node:util";
import type { SmokeCell, SmokeReport } from "../check/smoke.js";
import { count } from "../check/text.js";

/** Node 20's styleText colours whatever the stream is. */
const paint = (style: Parameters<typeof styleText>[0], text: string): string =>
  process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;

const indent = (text: string, by = 2): string => text.replace(/^(?=.)/gm, " ".repeat(by));

const mark = (ok: boolean): string => (ok ? paint("green", "✔") : paint("red", "✘"));

export function formatSmoke({ cells, store, notes }: SmokeReport): string {
  const rows: [string, SmokeCell, string][] = cells.map((cell) => [
    `${cell.transport.padEnd(5)} ${cell.era}`,
    cell,
    `${count(cell.tools ?? 0, "tool")}${cell.called ? `, called ${cell.called}` : ""}`,
  ]);
  if (store) rows.push(["store", store, "connected"]);
  const lines = rows.map(
    ([label, { ok }, detail]) => `${mark(ok)} ${label.padEnd(12)}  ${ok ? detail : "failed"}`,
  );
  // A server that cannot start fails every cell with the same words.
  const shown = new Set<string>();
  const failures = rows.flatMap(([label, { failure }]) => {
    if (!failure) return [];
    const { message, stderr, repeat } = failure;
    const log = shown.has(stderr) ? " as above" : `\n${indent(stderr, 4)}`;
    shown.add(stderr);
    return [
      `\n${paint("red", `${label.replace(/ +/, " ")} failed:`)} ${message}`,
      `  The server's stderr:${stderr ? log : " empty"}`,
      `  To repeat it: ${repeat}`,
    ];
  });
  return [...lines, ...notes, ...failures].join("\n");
}
