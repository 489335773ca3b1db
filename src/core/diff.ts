import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Change } from "./plan.js";

/** The changes as a unified diff, which `git apply` accepts. */
export const planDiff = (changes: Change[]): string =>
  changes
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
