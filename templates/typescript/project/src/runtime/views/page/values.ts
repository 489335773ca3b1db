// Shows any output: a table for a list, labelled fields for an object, and text for the rest.
import { element, type Child } from "./elements.js";
import { emptyMessage } from "./states.js";

type Row = Record<string, unknown>;

export function renderValue(value: unknown): HTMLElement {
  if (isEmpty(value)) return emptyMessage();
  if (!isRow(value)) return element("div", {}, inner(value));

  // A list needs the frame's whole width, so it gets a section below the other fields.
  const entries = Object.entries(value);
  const lists = entries.filter(([, each]) => Array.isArray(each) && each.every(isRow));
  const others = entries.filter((entry) => !lists.includes(entry));
  const sections = lists.map(([name, list]) =>
    element("section", {}, element("h2", {}, labelOf(name)), renderValue(list)),
  );
  return element("div", { class: "stack" }, others.length > 0 && fieldsOf(others), ...sections);
}

/** Labels with their values. */
export function fields(entries: [label: string, value: Child][]): HTMLElement {
  const list = element("dl");
  for (const [label, value] of entries) {
    list.append(element("dt", {}, label), element("dd", {}, value));
  }
  return list;
}

/** A table with a column for each heading. In a narrow frame each row becomes labelled fields. */
export function table<Item>(
  rows: Item[],
  columns: [heading: string, cell: (row: Item) => Child][],
): HTMLElement {
  if (rows.length === 0) return emptyMessage();
  const headings = columns.map(([heading]) => element("th", { scope: "col" }, heading));
  const body = element("tbody");
  for (const row of rows) {
    const cells = columns.map(([heading, cell]) =>
      element("td", { "data-label": heading }, element("div", {}, cell(row))),
    );
    body.append(element("tr", {}, ...cells));
  }
  const head = element("thead", {}, element("tr", {}, ...headings));
  const size = columns.length > 2 ? "table wide" : "table";
  return element("div", { class: size }, element("table", {}, head, body));
}

function inner(value: unknown): Child {
  if (isEmpty(value)) return element("span", { class: "muted" }, "—");
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (isRow(value)) return fieldsOf(Object.entries(value));
  if (!Array.isArray(value)) return element("span", { class: "text" }, String(value));
  if (value.every(isRow)) return tableOf(value);
  const list = element("ul");
  for (const each of value) list.append(element("li", {}, inner(each)));
  return list;
}

function fieldsOf(entries: [string, unknown][]): HTMLElement {
  return fields(entries.map(([name, value]) => [labelOf(name), inner(value)]));
}

function tableOf(rows: Row[]): HTMLElement {
  const names = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const cell = (name: string) => (row: Row) => inner(Object.hasOwn(row, name) ? row[name] : null);
  return table(
    rows,
    names.map((name) => [labelOf(name), cell(name)]),
  );
}

/** `order_id` and `orderId` both give "Order ID". */
function labelOf(name: string): string {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, (_, last, first) => `${last} ${first.toLowerCase()}`)
    .replaceAll("_", " ")
    .replace(/\b(id|url|sku|csv)\b/gi, (word) => word.toUpperCase())
    .trim();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function isRow(value: unknown): value is Row {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isEmpty(value: unknown): boolean {
  if (value === undefined || value === null || value === "") return true;
  return typeof value === "object" && Object.keys(value).length === 0;
}
