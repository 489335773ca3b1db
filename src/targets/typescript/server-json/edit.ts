// Changes to a server.json that exists. The project's build writes its settings there too.
import { isDeepStrictEqual } from "node:util";
import { isObject, jsonText, parseObject } from "../../../core/json.js";
import { styledLike } from "../../../core/text.js";
import { mergeJson } from "../../../project/merge.js";
import type { Project } from "../../../project/project.js";
import type { Versions } from "../../../project/sync.js";

const path = "server.json";

/** These lists merge by entry. Each entry is known by this field. */
const keyFields: Record<string, string> = {
  packages: "registryType",
  environmentVariables: "name",
};

function listsAsObjects(key: string, value: unknown): unknown {
  if (!Object.hasOwn(keyFields, key) || !Array.isArray(value)) return value;
  const seen = new Map<string, unknown>();
  for (const entry of value) {
    const name = String(entry?.[keyFields[key]!]);
    const whole = key === "packages" ? { ...entry } : entry;
    if (key === "packages") whole.environmentVariables ??= {};
    seen.set(seen.has(name) ? `${name} ${seen.size}` : name, whole);
  }
  return Object.fromEntries(seen);
}

function objectsAsLists(key: string, value: unknown): unknown {
  if (!Object.hasOwn(keyFields, key) || !isObject(value)) return value;
  const entries = Object.values(value);
  return entries.length > 0 ? entries : undefined;
}

export async function mergeServerJson(
  _project: Project,
  texts: Versions,
): Promise<{ text: string; conflicts: string[] }> {
  const [base, yours, ours] = [texts.base ?? "{}", texts.yours, texts.ours].map((text) =>
    JSON.parse(JSON.stringify(parseObject(path, text)), listsAsObjects),
  );
  // These follow package.json, also where a build has changed them since the last upgrade.
  base.version = yours.version;
  for (const key of base.packages?.npm ? ["identifier", "version"] : []) {
    base.packages.npm[key] = yours.packages?.npm?.[key];
  }
  const { merged, conflicts } = mergeJson(base, yours, ours);
  if (isDeepStrictEqual(merged, yours)) return { text: texts.yours, conflicts };
  return { text: jsonText(JSON.parse(JSON.stringify(merged), objectsAsLists)), conflicts };
}

export interface CredentialSetting {
  name: string;
  description: string;
  isRequired: boolean;
}

/** Adds the settings that server.json lacks, if the project has that file. */
export function listCredentials({ files }: Project, settings: CredentialSetting[]): void {
  const text = files.read(path);
  if (!text) return;
  const json = parseObject(path, text);
  const packages = (json.packages ?? []) as { environmentVariables?: { name: string }[] }[];
  for (const entry of packages) {
    const listed = entry.environmentVariables ?? [];
    const added = settings
      .filter(({ name }) => !listed.some((variable) => variable.name === name))
      .map((setting) => ({ ...setting, isSecret: true }));
    if (added.length === 0) continue;
    entry.environmentVariables = [...listed, ...added];
    files.write(path, styledLike(text, jsonText(json)));
  }
}
