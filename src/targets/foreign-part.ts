import type { Plan } from "../core/plan.js";
import type { Kind, ToolSpec } from "../core/tool-spec.js";

export interface ForeignTool {
  /** The tool's name, spelled as the project spells its others. */
  name: string;
  /** Its first change creates the tool's file. */
  plan: Plan;
  /** The lines that the user must add, where they cannot be inserted safely. */
  manual?: { reason: string; lines: string[] };
  notes: string[];
}

/** What `add-tool` and `register` need of a language, in a server that we did not generate. */
export interface ForeignPart {
  /** The package's name, and what starts its built server, as far as its manifest says. */
  describe(root: string): { name: string; entry?: string; interpreter?: string };
  /** Throws if no tool can be added to this project. */
  checkProject(root: string): void;
  /** Throws if a tool of this kind needs our runtime. */
  checkKind(kind: Kind): void;
  planTool(root: string, spec: ToolSpec): Promise<ForeignTool>;
}
