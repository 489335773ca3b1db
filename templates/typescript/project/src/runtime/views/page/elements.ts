// Builds elements without ever parsing text as HTML, so that a tool's output cannot become markup.

export type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter((child) => child !== false && child !== undefined));
  return node;
}

/** A button that takes a double click as one, and no click while `onClick` is under way. */
export function button(
  label: string,
  onClick: () => unknown,
  attributes: Record<string, string> = {},
): HTMLButtonElement {
  const node = element("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", async (event) => {
    if (event.detail > 1 || node.ariaDisabled === "true") return;
    // `disabled` would take the keyboard's focus away.
    node.ariaDisabled = "true";
    try {
      await onClick();
    } finally {
      node.ariaDisabled = null;
    }
  });
  return node;
}
