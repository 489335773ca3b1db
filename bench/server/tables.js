// The results as the Markdown tables of docs/performance.md. What was not measured is left out.
import { isDeepStrictEqual } from "node:util";
import { BUILDERS, caseOf, ERAS, FLOOR, RIVALS, STORES } from "./plan.js";

const whole = (value) => Math.round(value).toLocaleString("en");
const times = (value) => `${value.toFixed(value < 3 ? 2 : value < 20 ? 1 : 0)}×`;

function table(head, rows) {
  if (rows.length === 0) return undefined;
  const line = (cells) => `| ${cells.join(" | ")} |`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n");
}

/** `results` has each part's `{ measured, cpu, perSecond, p99 }`, and `starts` the stdio starts. */
export function tablesOf(results, starts) {
  const find = (part, name, rest) =>
    results[part]?.find(({ measured }) => isDeepStrictEqual(measured, caseOf(name, rest)));
  const cpu = (...wanted) => find(...wanted)?.cpu;
  const read = (name, era) => cpu("rivals", name, { era });
  const best = (era) =>
    Object.keys(RIVALS)
      .filter((name) => read(name, era))
      .sort((a, b) => read(a, era) - read(b, era))[0];
  const started = (name, era) => starts.find((each) => each.name === name && each.era === era);
  const inEras = (ratio) => ERAS.map(ratio);
  const overOurs = (rest) => [cpu("tools", "textbook", rest) / cpu("tools", "ours", rest)];
  const writeOverRead = (store, name = "ours") =>
    cpu(store, name, { store, kind: "write" }) / cpu(store, name, { store });

  const bestNames = [...new Set(inEras(best))].join("; ");
  const ratios = [
    [
      `Best rival (${bestNames}) ÷ ours`,
      inEras((era) => read(best(era), era) / read("ours", era)),
      "≥",
      5,
    ],
    ["Ours ÷ bare `node:http`", inEras((era) => read("ours", era) / read(FLOOR, era)), "≤", 2],
    ["Textbook ÷ ours", inEras((era) => read("textbook", era) / read("ours", era)), "≥", 12],
    [
      "With a progress token ÷ without",
      inEras((era) => read("ours", era) / cpu("rivals", "ours", { era, withoutToken: true })),
      "≤",
      1.15,
    ],
    ["Textbook ÷ ours, 100 tools", overOurs({ count: 100 }), "≥", 25],
    ["The same for `tools/list`", overOurs({ count: 100, kind: "list" }), "≥", 10],
    [
      "1,000 tools ÷ 10 tools",
      [cpu("tools", "ours", { count: 1000 }) / cpu("tools", "ours")],
      "≤",
      1.3,
    ],
    ["Keyed write ÷ read, memory store", [writeOverRead("memory")], "≤", 1.5],
    ["Keyed write ÷ read, SQLite", [writeOverRead("sqlite")], "≤", 2],
    [
      "stdio start: ours ÷ textbook",
      inEras((era) => started("ours", era)?.ms / started("textbook", era)?.ms),
      "≤",
      0.7,
    ],
  ];
  const targetRow = ([measure, values, side, target]) => {
    const isMet = values.every((value) => (side === "≥" ? value >= target : value <= target));
    const [modern, legacy = ""] = values.map(times);
    return [measure, modern, legacy, `${side} ${target}×`, isMet ? "Yes" : "**No**"];
  };
  const cell = (found) =>
    found ? `${whole(found.cpu)} / ${whole(found.perSecond)} / ${whole(found.p99)}` : "";
  const startCell = (found) =>
    `${whole(found.ms)} / ${whole(found.cpuMs)} / ${whole(found.megabytes)}`;

  return {
    targets: table(
      ["Measure", "Modern", "Legacy", "Target", "Met"],
      ratios.filter(([, values]) => values.every(Number.isFinite)).map(targetRow),
    ),
    rivals: table(
      ["Read call", "Modern", "Legacy"],
      Object.keys(BUILDERS)
        .filter((name) => name !== "baseline" && read(name, "legacy"))
        .map((name) => [name, ...inEras((era) => cell(find("rivals", name, { era })))]),
    ),
    stores: table(
      ["Store", "Read", "Keyed write", "CPU ratio"],
      STORES.filter((store) => find(store, "ours", { store })).map((store) => [
        store,
        ...["read", "write"].map((kind) => cell(find(store, "ours", { store, kind }))),
        times(writeOverRead(store)),
      ]),
    ),
    start: table(
      ["stdio start", "Modern", "Legacy"],
      ["ours", "textbook"]
        .filter((name) => started(name, "modern"))
        .map((name) => [name, ...inEras((era) => startCell(started(name, era)))]),
    ),
    baseline: table(
      ["Case", "Baseline", "Ours", "Ours ÷ baseline"],
      [
        ...Object.entries(results).flatMap(([part, all]) =>
          all.flatMap(({ measured: { name, ...rest }, cpu: before }) => {
            const now = name === "baseline" && cpu(part, "ours", rest);
            return now ? [[describe(rest), whole(before), whole(now), times(now / before)]] : [];
          }),
        ),
        ...ERAS.flatMap((era) => {
          const [before, now] = ["baseline", "ours"].map((name) => started(name, era)?.ms);
          return before && now
            ? [[`${era} start`, whole(before), whole(now), times(now / before)]]
            : [];
        }),
      ],
    ),
  };
}

export function describe({ era, kind, count, store, withoutToken }) {
  const parts = [`${era} ${kind}`, `${count} tools`, store, withoutToken && "no progress token"];
  return parts.filter(Boolean).join(", ");
}
