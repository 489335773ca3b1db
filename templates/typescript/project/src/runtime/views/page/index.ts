// All that a view's own code imports. It runs in the host's frame, not in the server.
export type { Action } from "./action.js";
export { button, element, type Child } from "./elements.js";
export { CallError } from "./results.js";
export { emptyMessage, errorMessage, show } from "./states.js";
export type { InputOf, OutputOf } from "./types.js";
export { fields, renderValue, table } from "./values.js";
export { openView, type View } from "./view.js";
