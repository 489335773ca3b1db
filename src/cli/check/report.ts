import { styleText } from "node:util";
import type { Finding } from "../../check/findings.js";
import { languageNames } from "../../check/language.js";
import type { CheckReport } from "../../check/report.js";
import type { Cost } from "../../check/rules/tools.js";
import type { SmokeCell, SmokeReport } from "../../check/smoke.js";
import { count } from "../../check/text.js";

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

const colours = { error: "red", warning: "yellow", info: "cyan" } as const;
const shownSightings = 8;

function formatFinding({
  id,
  level,
  title,
  seen,
  stderr,
  clients,
  fix,
  sdks = {},
}: Finding): string {
  const more = seen.length > shownSightings ? ["…and more: --json lists them"] : [];
  const details = [
    ...[...seen.slice(0, shownSightings), ...more].map((line) => `- ${line}`),
    ...(stderr ? ["Its stderr:", indent(stderr)] : []),
    ...(clients ? [`Affects: ${clients.join(", ")}`] : []),
    `Fix: ${fix}`,
    ...Object.entries(sdks).map(
      ([sdk, advice]) => `  ${languageNames[sdk as keyof typeof languageNames]}: ${advice}`,
    ),
  ];
  return `${paint(colours[level], level)} ${paint("bold", id)}: ${title}\n${indent(details.join("\n"))}`;
}

function formatCost({ tokens, tools }: Cost): string {
  const largest = tools
    .slice(0, 5)
    .map((tool) => `${String(tool.tokens).padStart(7)}  ${tool.name}`);
  return [`The tool list costs about ${count(tokens, "token")}. The largest:`, ...largest].join(
    "\n",
  );
}

export function formatCheck(report: CheckReport): string {
  const { ok, server, transports, errors, warnings, findings, ignored, cost, notes } = report;
  const heading = transports.map(({ transport, eras, tools, called }) => {
    const facts = [
      eras.length > 0 ? eras.join(" and ") : "no era answered",
      tools !== undefined && count(tools, "tool"),
      called && "one call made",
    ];
    return `${server ?? "The server"} over ${transport}: ${facts.filter(Boolean).join(", ")}`;
  });
  const groups = [...new Set(findings.map(({ group }) => group))].map((group) => {
    const own = findings.filter((finding) => finding.group === group);
    return `${paint("underline", group)}\n${indent(own.map(formatFinding).join("\n\n"))}`;
  });
  const silenced = ignored.length > 0 ? ` (ignored: ${ignored.join(", ")})` : "";
  const sections = [
    heading.join("\n"),
    ...groups,
    cost?.tokens && formatCost(cost),
    notes.join("\n"),
    `${mark(ok)} ${count(errors, "error")}, ${count(warnings, "warning")}${silenced}`,
  ];
  return sections.filter(Boolean).join("\n\n");
}
