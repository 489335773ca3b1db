import type { ForeignPart } from "../../foreign-part.js";
import { planForeignTool, refuseForeignKind } from "./plan.js";
import { entryScript, readManifest } from "./project.js";
import { survey } from "./survey.js";

export const foreign: ForeignPart = {
  describe(root) {
    const manifest = readManifest(root);
    return {
      name: manifest.name ?? "",
      entry: entryScript(manifest),
      interpreter: process.execPath,
    };
  },
  checkProject: (root) => void survey(root),
  checkKind: refuseForeignKind,
  planTool: (root, spec) => planForeignTool(survey(root), spec),
};
