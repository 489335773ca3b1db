// What the user is told about the tools that were added, and about their settings.
import { envFileOf } from "../../core/answers.js";
import { type ApiSpec, settingsOf } from "../../core/api-spec.js";
import { hugeToolsNote, isLargeList, SEARCH_ADVICE, unsignedNote } from "../../openapi/advice.js";
import type { Catalogue, Entry } from "../../openapi/catalogue.js";
import { getEnv } from "../../project/env.js";
import type { Project } from "../../project/project.js";
import type { Choice } from "./choice.js";

export interface Added {
  catalogue: Catalogue;
  tools: Entry[];
  /** The settings that hold their credentials. */
  settings: string[];
  /** The API's file, if this import wrote it. */
  newFile?: string;
}

export function settingsFor({ credentials }: ApiSpec, tools: Entry[]): string[] {
  const needed = new Set(tools.flatMap(({ request }) => request.credentials));
  return [...new Set(credentials.filter(({ id }) => needed.has(id)).flatMap(settingsOf))];
}

export function notesOn(project: Project, choice: Choice, added: Added): string[] {
  const { catalogue, tools, settings, newFile } = added;
  const { api, guessedSecrets, optionalSettings } = catalogue;
  const optional = optionalSettings.filter((setting) => settings.includes(setting));
  return [
    guessedSecrets.length > 0 &&
      `These values look like credentials, so they are not arguments: ${guessedSecrets.join(", ")}.`,
    newFile !== undefined && unsignedNote(api),
    !choice.wantsSearch && isLargeList(choice.listed) && SEARCH_ADVICE,
    hugeToolsNote(tools),
    ...(newFile ? otherServerNotes(api, tools) : []),
    optional.length > 0 &&
      `The document does not say which operations need a credential, so these are optional, and sent when set: ${optional.join(", ")}.`,
    ...(newFile ? settings.map((setting) => alreadySetNote(project, setting, newFile)) : []),
  ].filter((note) => typeof note === "string");
}

/** The document chose these hosts and names, so say what goes where. */
function otherServerNotes({ servers: [main, ...others] }: ApiSpec, tools: Entry[]): string[] {
  const called = new Set(tools.map(({ request }) => request.server));
  return others
    .filter(({ name, url }) => url !== main!.url && called.has(name))
    .map(({ url, setting }) => `Some tools call ${url} instead (${setting}).`);
}

function alreadySetNote(project: Project, setting: string, file: string): string | undefined {
  if (!process.env[setting] && !getEnv(project, setting)) return undefined;
  const place = process.env[setting] ? "your environment" : envFileOf(project.answers);
  return `${setting} is already set in ${place}. If it is not meant for this API, rename it in ${file}.`;
}
