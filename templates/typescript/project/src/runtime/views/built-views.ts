// The build and the tests replace this module with the real list: see scripts/views/.
import type { ViewDefinition } from "./define.js";

export interface BuiltView {
  /** The name of its folder in src/views/. */
  folder: string;
  definition: ViewDefinition;
  /** Gives the whole page as one HTML text, which is loaded only when a client asks for it. */
  load(): Promise<{ default: string }>;
}

export const builtViews: BuiltView[] = [];
