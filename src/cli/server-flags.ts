import type { Command } from "commander";
import { collect, type CommonFlags } from "./frame.js";

export interface ServerFlags extends CommonFlags {
  url?: string;
  header?: string[];
  scope?: string[];
}

/** The flags with which `list` and `call` name a server that is not this project, or say who calls. */
export const withServerFlags = (command: Command): Command =>
  command
    .option("--url <url>", "an HTTP server, in place of this project")
    .option("--header <header>", 'with --url: "Name: value" to send; repeatable', collect)
    .option("--scope <scope>", "a scope to hold in this project, over HTTP; repeatable", collect);
