// Decides where each value of `--env` and `-- ARGS` goes, for one client's file.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Scope } from "../core/client-names.js";
import { UsageError } from "../core/errors.js";
import { isInside } from "../system/files.js";
import type { Client } from "./clients.js";
import { gitWouldTrack, isSecret } from "./secrets.js";
import { readArguments, type Setting } from "./settings.js";

/** What the user gave for the server. */
export interface Given {
  env: Record<string, string>;
  args: string[];
  /** The folder from which relative paths are meant. */
  cwd: string;
  settings?: Setting[];
  /** Whether the server loads the `.env` in its root. */
  readsEnvFile: boolean;
}

export interface Launch {
  args: string[];
  env: Record<string, string>;
  /** The variables that the client passes on from its own environment. */
  forwarded: string[];
  /** The secrets that go into the project's `.env` and not into the entry. */
  saved: Record<string, string>;
}

export interface Placed {
  launch: Launch;
  /** The same without the secrets' values, to be printed. */
  shown: Launch;
  notes: string[];
}

export interface Place {
  client: Client;
  scope: Scope;
  root: string;
  file: string;
}

/** Why this file must not get this secret, if it must not. */
function objection({ client, scope, file }: Place, value: string): string | undefined {
  if (scope === "project") return `${client.projectFile} is meant to be committed`;
  if (client.writesUserFile) return `${client.label} would get it on a command line`;
  if (client.variable && value.includes("$")) return `${client.label} may expand the $ in it`;
  return gitWouldTrack(file) ? `git would track ${file}` : undefined;
}

/** A client starts the server without a shell, and in a folder of its own choice. */
function anchored(value: string, setting: Setting | undefined, cwd: string, place: Place): string {
  if (/^~($|[\\/])/.test(value)) return homedir() + value.slice(1);
  const isRelative = setting?.path
    ? /^[^$]/.test(value) && !isAbsolute(value)
    : /^\.\.?($|[\\/])/.test(value) && existsSync(resolve(cwd, value));
  if (!isRelative) return value;
  const path = resolve(cwd, value);
  if (place.scope !== "project" || !isInside(place.root, path)) return path;
  return place.client.projectPrefix + (relative(place.root, path).replaceAll(sep, "/") || ".");
}

export function placeValues(given: Given, place: Place): Placed {
  const { client, root } = place;
  const launch: Launch = { args: [...given.args], env: {}, forwarded: [], saved: {} };
  const shown: Launch = { ...launch, args: [...given.args], env: {} };
  const notes: string[] = [];

  for (const { index, prefix, value, name, setting } of readArguments(given.args, given.settings)) {
    if (!isSecret(name, value, setting)) {
      // Our servers expand a ~ in an argument themselves, which suits a file that others check out.
      if (setting && value.startsWith("~")) continue;
      launch.args[index] = shown.args[index] = prefix + anchored(value, setting, given.cwd, place);
      continue;
    }
    const reason = objection(place, value);
    if (reason) {
      throw new UsageError(
        `${name ?? "An argument"} holds a secret, and ${reason}. Pass it as --env ${setting?.name ?? "NAME"}=VALUE, which keeps it out of the entry.`,
      );
    }
    shown.args[index] = `${prefix}<secret>`;
  }

  function forward(name: string, problem: string): void {
    if (!client.variable && !client.forwardKey) throw new UsageError(problem);
    launch.forwarded.push(name);
  }
  for (const [name, value] of Object.entries(given.env)) {
    const setting = given.settings?.find((each) => each.name === name);
    if (value === `\${${name}}` || value === `\${env:${name}}`) {
      forward(name, `${client.label} passes on no variables. Give ${name} its value.`);
      continue;
    }
    if (!isSecret(name, value, setting)) {
      launch.env[name] = shown.env[name] = anchored(value, setting, given.cwd, place);
      continue;
    }
    const reason = objection(place, value);
    if (!reason) {
      launch.env[name] = value;
      shown.env[name] = "<secret>";
    } else if (given.readsEnvFile && !gitWouldTrack(join(root, ".env"))) {
      launch.saved[name] = value;
      notes.push(`${name} is a secret, and ${reason}: it goes into .env, which the server reads.`);
    } else {
      const problem = `${name} is a secret, and ${reason}${given.readsEnvFile ? ", and git would track .env" : ""}`;
      forward(name, `${problem}. Have git ignore the file, and try again.`);
      notes.push(`${problem}: its value is not saved. Set it in ${client.label}'s environment.`);
    }
  }
  return { launch, shown, notes };
}
