import type { Effect } from "../../core/tool-spec.js";
import type { Entry } from "../../openapi/catalogue.js";
import type { Skipped } from "../../openapi/operations.js";

export interface ImportOptions {
  source: string;
  baseUrl?: string;
  tag?: string[];
  operation?: string[];
  path?: string[];
  readOnly?: boolean;
  all?: boolean;
  credential?: string[];
  header?: string[];
  with?: string[];
  apiName?: string;
  allowRef?: string[];
}

/** What a terminal can ask in place of a flag. */
export interface ImportQuestions {
  baseUrl(): Promise<string>;
  tools(entries: Entry[]): Promise<Entry[]>;
  /** Whether to list a search tool in place of these. */
  toolSearch(entries: Entry[]): Promise<boolean>;
}

export interface ImportReport {
  api: string;
  /** Absent if no tool was added. */
  file?: string;
  baseUrl?: string;
  /** The settings that hold the credentials of the new tools. */
  settings: string[];
  /** The file that their values go in. */
  envFile: string;
  added: { name: string; operation: string; effect: Effect; renamedFrom?: string }[];
  /** Chosen, but imported before. */
  existing: { name: string; operation: string }[];
  skipped: Skipped[];
  tokens: number;
  /** Whether the server lists a search tool in their place. */
  toolSearch: boolean;
  notes: string[];
}
