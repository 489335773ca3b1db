import type { Command } from "commander";
import {
  authChoices,
  defaultAnswers,
  packageManagers,
  storeChoices,
  transportChoices,
} from "../core/answers.js";
import { collect } from "./frame.js";

/** Declares the answers that creation asks for and `upgrade` can change. */
export function withAnswerFlags(command: Command, { showDefaults }: { showDefaults: boolean }) {
  const list = (choices: readonly string[], key: keyof typeof defaultAnswers) =>
    choices.join(", ") + (showDefaults ? ` (default: ${defaultAnswers[key]})` : "");
  return command
    .option("--transport <transport>", list(transportChoices, "transport"))
    .option("--store <store>", list(storeChoices, "store"))
    .option("--store-url <url>", "the store to use; written to .env only")
    .option("--auth <auth>", `for HTTP: ${list(authChoices, "auth")}`)
    .option("--with <features>", "add optional features; several with commas", collect)
    .option("--description <text>", "what the server does")
    .option("--pm <manager>", packageManagers.join(", "))
    .option("--registry-name <namespace/name>", "add a server.json for the MCP Registry");
}
