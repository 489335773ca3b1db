import type { ImportOptions, ImportQuestions } from "../../commands/import-openapi/types.js";
import { UsageError } from "../../core/errors.js";
import { type CommonFlags, isInteractive } from "../frame.js";

export type ImportFlags = Omit<ImportOptions, "source">;

/** On `create-mcp-server`, these flags mean nothing without a document. */
export function checkImportFlags(flags: ImportFlags & { openapi?: string }): void {
  const { openapi, baseUrl, tag, operation, path, readOnly, all, credential, header } = flags;
  const given = [
    baseUrl,
    tag,
    operation,
    path,
    readOnly,
    all,
    credential,
    header,
    flags.apiName,
    flags.allowRef,
  ];
  if (openapi || !(openapi === "" || given.some(Boolean))) return;
  throw new UsageError("The document is missing. Give it with --openapi FILE_OR_URL.");
}

/** The questions for what the flags leave open, if there is a terminal to ask them on. */
export const importQuestions = async (flags: CommonFlags): Promise<ImportQuestions | undefined> =>
  isInteractive(flags) ? import("./ask.js") : undefined;
