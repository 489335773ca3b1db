// The types of Workers declare an Element of their own, whose `append` would hide the browser's.
interface Element {
  append(...nodes: (Node | string)[]): void;
}
