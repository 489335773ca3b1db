import { z } from "zod";
import { apiSettings } from "../../../api/api-settings.js";
import { StartupError } from "../../../api/errors.js";
import { fieldsOf, kindOf } from "../../../engine/read-settings.js";
import { isSecretName } from "../../log.js";
import type { Project } from "../../project.js";

/** One setting of src/config.ts or of an imported API, as someone who starts the server must know it. */
export interface OwnSetting {
  name: string;
  flag: string;
  description?: string;
  required: boolean;
  /** From `.meta({ secret })`, or else from its name. */
  secret: boolean;
  /** From `.meta({ path })`: whether a client should offer to pick a "directory" or a "file". */
  path?: string;
  type: "string" | "number" | "boolean";
  /** True for a z.array(), which may be given many times. */
  list?: boolean;
  choices?: unknown[];
  default?: string | number | boolean;
  /** Whether it may be given as a bare argument. Such settings come first, in their order. */
  positional: boolean;
}

interface Field {
  type?: string;
  description?: string;
  enum?: unknown[];
  default?: unknown;
  secret?: boolean;
  path?: string;
}

/** NOTES_DIR and notesDir both give --notes-dir. VERSION gives --set-version: --version is taken. */
function flagOf(name: string): string {
  const words = name.replace(/([a-z\d])([A-Z][a-z])/g, "$1-$2").replace(/_+/g, "-");
  return `--${/^(help|version|describe)$/i.test(name) ? "set-" : ""}${words.toLowerCase()}`;
}

/** MAX_TOKENS is a number and USE_COOKIES a switch, so neither is a secret. */
function looksSecret(name: string, field: Field): boolean {
  const type = typeOf(field);
  if (type === "boolean" || field.enum || (type === "number" && /TOKEN/i.test(name))) return false;
  return isSecretName(name);
}

export function ownSettings(project: Project): OwnSetting[] {
  const ofConfig = configSettings(project);
  const ofApis = [...apiSettings]
    .filter(([name]) => !ofConfig.some((setting) => setting.name === name))
    .map(([name, setting]): OwnSetting => ({
      name,
      flag: flagOf(name),
      ...setting,
      type: "string",
      positional: false,
    }));
  return [...ofConfig, ...ofApis];
}

function configSettings({ settings, positionals }: Project): OwnSetting[] {
  // A setting is typed as text. What it becomes, such as the boolean of z.stringbool(), is its type.
  const [given, parsed] = (["input", "output"] as const).map((io) => {
    const { properties = {}, required = [] } = z.toJSONSchema(settings, {
      io,
      unrepresentable: "any",
    });
    return { fields: properties as Record<string, Field>, required };
  });
  const unknown = positionals.find((name) => !Object.hasOwn(given!.fields, name));
  if (unknown) {
    throw new StartupError(`In src/config.ts, positionals names ${unknown}, which is no setting.`);
  }

  return [...new Set([...positionals, ...Object.keys(given!.fields)])].map((name) => {
    const field = { ...given!.fields[name], ...parsed!.fields[name] };
    // The default of a transformed setting is a result, and would be wrong if it were typed in.
    if (!parsed!.fields[name]?.type) field.default = given!.fields[name]?.default;
    const secret = field.secret ?? looksSecret(name, field);
    const schema = fieldsOf(settings)[name];
    const isShown = !secret && /^(string|number|boolean)$/.test(typeof field.default);
    return {
      name,
      flag: flagOf(name),
      description: field.description,
      required: given!.required.includes(name),
      secret,
      path: field.path,
      type: typeOf(field),
      list: (schema && kindOf(schema) === "array") || undefined,
      choices: field.enum,
      default: isShown ? (field.default as OwnSetting["default"]) : undefined,
      positional: positionals.includes(name),
    };
  });
}

function typeOf({ type }: Field): OwnSetting["type"] {
  if (type === "number" || type === "integer") return "number";
  return type === "boolean" ? "boolean" : "string";
}
