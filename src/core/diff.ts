import { createRequire } from "node:module";
import type { Change } from "./plan.js";

/** The changes as a unified diff, which `git apply` accepts. */
export function planDiff(changes: Change[]): string {
  // Loaded at first use: only a dry run and an upgrade show a diff.
  const { createTwoFilesPatch, FILE_HEADERS_ONLY }: typeof import("diff") = createRequire(
    import.meta.url,
  )("diff");
  return changes
    .map((change) =>
      createTwoFilesPatch(
        change.action === "create" ? "/dev/null" : `a/${change.path}`,
        change.action === "delete" ? "/dev/null" : `b/${change.path}`,
        change.action === "create" ? "" : change.before,
        change.action === "delete" ? "" : change.text,
        undefined,
        undefined,
        { context: 3, headerOptions: FILE_HEADERS_ONLY },
      ),
    )
    .join("");
}
