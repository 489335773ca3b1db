// The loading, empty and error states.
import { button, element, type Child } from "./elements.js";
import { CallError } from "./results.js";

/** What each place is waiting for, so that a slow answer cannot replace a later one. */
const awaited = new WeakMap<HTMLElement, object>();

export function emptyMessage(text: string = "Nothing to show."): HTMLElement {
  return element("p", { class: "empty", role: "status" }, text);
}

export function errorMessage(error: unknown, retry?: () => unknown): HTMLElement {
  const text = error instanceof Error ? error.message : String(error);
  const canRetry = error instanceof CallError && error.canRetry;
  return element(
    "div",
    { class: "error", role: "alert" },
    element("p", {}, text),
    retry && canRetry && button("Try again", retry),
  );
}

/**
 * Fills `place` with a loading state, and then with what `render` makes of the value, or with the
 * error. If `source` is a function, the error comes with a button that calls it again.
 */
export async function show<Value>(
  place: HTMLElement,
  source: Promise<Value> | (() => Promise<Value>),
  render: (value: Value) => Child | Child[],
): Promise<void> {
  const turn = {};
  awaited.set(place, turn);
  fill(place, [element("p", { class: "loading", role: "status" }, "Loading…")]);

  let content: Child[];
  try {
    const value = await (typeof source === "function" ? source() : source);
    if (awaited.get(place) !== turn) return;
    content = [render(value)].flat();
  } catch (error) {
    const retry = typeof source === "function" ? () => show(place, source, render) : undefined;
    content = [errorMessage(error, retry)];
  }
  if (awaited.get(place) === turn) fill(place, content);
}

function fill(place: HTMLElement, content: Child[]): void {
  // If the focused element goes, the keyboard carries on from here and not from the page's top.
  if (place.contains(document.activeElement)) {
    place.tabIndex = -1;
    place.focus({ preventScroll: true });
  }
  place.replaceChildren(...content.filter((child) => child !== false && child !== undefined));
}
