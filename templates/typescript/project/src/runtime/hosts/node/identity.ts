import { homedir, hostname } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { z } from "zod";
import { apiSettings } from "../../api/api-settings.js";
import type { Identity } from "../../engine/installation.js";
import { fingerprint } from "../../store/ids.js";
import { isObject } from "../../store/json.js";
import { isPathName } from "../env-mistakes.js";

/** The names that the author's source reads from `process.env`. rolldown.config.js defines it. */
declare const NAMES_IN_SOURCE: string[] | undefined;

/** These differ from one start to the next, and say nothing of what the tools act on. */
const NOT_CONFIGURATION = /^(MCP_|LOG_LEVEL$|PORT$|NODE_|DEBUG$|PATH$|PWD$|TERM$|CI$)/;

interface Launch {
  projectId?: string;
  transport: string;
  storeUrl: string;
  /** The schema of src/config.ts. */
  settings: z.ZodType;
}

export function identityOf({ projectId, transport, storeUrl, settings }: Launch): Identity {
  const isMemory = /^memory:/i.test(storeUrl);
  // Servers on a store that was chosen for them may be replicas, whose settings differ in a deploy.
  const isPersonal = transport === "stdio" || isMemory || /^sqlite:$/i.test(storeUrl);
  return {
    projectId,
    configuration: isPersonal ? configurationOf(settings) : undefined,
    machine: isMemory ? `${hostname()} ${homedir()}` : undefined,
  };
}

/** Only what was given counts, so that an upgrade which adds a default changes nothing. */
function configurationOf(settings: z.ZodType): string {
  const declared = z.toJSONSchema(settings, { io: "input", unrepresentable: "any" }).properties;
  const inSource = typeof NAMES_IN_SOURCE === "undefined" ? [] : NAMES_IN_SOURCE;
  const names = [
    ...Object.keys(declared ?? {}),
    ...apiSettings.keys(),
    ...inSource.filter((name) => !NOT_CONFIGURATION.test(name)),
  ];
  const given: Record<string, string> = {};
  for (const name of names) {
    const value = process.env[name];
    // "./notes" is another folder for each client that starts the server somewhere else.
    if (value) given[name] = isRelativePath(name, value, declared?.[name]) ? resolve(value) : value;
  }
  return Object.keys(given).length > 0 ? fingerprint(given) : "";
}

/** A bare "notes" is known to be a path by its setting's name or `.meta({ path })`. */
function isRelativePath(name: string, value: string, setting: unknown): boolean {
  if (isPathName(name) && !/^[\\/~]|:/.test(value)) return true;
  if (/^\.\.?([\\/]|$)/.test(value)) return true;
  return isObject(setting) && Boolean(setting.path) && !isAbsolute(value) && !value.startsWith("~");
}
