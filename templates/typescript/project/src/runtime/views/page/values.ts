// Shows any output: a table for a list, labelled fields for an object, and text for the rest.
import { element, type Child } from "./elements.js";
import { emptyMessage } from "./states.js";

type Row = Record<string, unknown>;

const NARROW_FRAME_PX = 440;

export function renderValue(value: unknown): HTMLElement {
  if (isEmpty(value)) return emptyMessage();
  if (!isRow(value)) return element("div", {}, inner(value));

  // A list needs the frame's whole width, so it gets a section below the other fields.
  const entries = Object.entries(value);
  const lists = entries.filter(([, each]) => Array.isArray(each) && each.every(isRow));
  const others = entries.filter((entry) => !lists.includes(entry));
  const sections = lists.map(([name, list]) => {
    const needsHeading = lists.length > 1 || !isPageHeading(labelOf(name));
    const heading = needsHeading && element("h2", {}, labelOf(name));
    return element("section", {}, heading, renderValue(list));
  });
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

/** A table with a column for each heading. If they do not fit, each row becomes labelled fields. */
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
  const box = element("div", { class: "table" }, element("table", {}, head, body));
  keepFitting(box, columns.length);
  return box;
}

/** Stacks a table's cells while its columns do not fit, which depends on what they hold. */
function keepFitting(box: HTMLElement, columnCount: number): void {
  const isCramped = (): boolean => columnCount > 2 && window.innerWidth <= NARROW_FRAME_PX;
  let fittedWidth: number | undefined;
  function fit(): void {
    if (box.offsetWidth === fittedWidth) return;
    box.classList.remove("stacked");
    box.classList.toggle("stacked", isCramped() || box.scrollWidth > box.clientWidth);
    fittedWidth = box.offsetWidth;
  }
  box.classList.toggle("stacked", isCramped());
  // An observer that resizes its own target raises an error, so this waits for the next frame.
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(box);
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

/** A view is often named after its list, and need not say so twice. */
function isPageHeading(label: string): boolean {
  return document.querySelector("h1")?.textContent?.trim().toLowerCase() === label.toLowerCase();
}

function isRow(value: unknown): value is Row {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isEmpty(value: unknown): boolean {
  if (value === undefined || value === null || value === "") return true;
  return typeof value === "object" && Object.keys(value).length === 0;
}
