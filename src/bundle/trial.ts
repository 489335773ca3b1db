// Starts a bundle's server as a client would: outside the project, with only the manifest's settings.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startInspector } from "../check/inspector.js";
import { messageOf, StepError } from "../core/errors.js";
import { getEnv } from "../project/env.js";
import type { Project } from "../project/project.js";
import type { Setting } from "../targets/bundle-part.js";
import type { Lists } from "./manifest.js";

export interface TrialSettings {
  env: Record<string, string>;
  /** The required settings for which the author has no value. */
  madeUp: string[];
}

function madeUpValue({ name, type, choices, path }: Setting, scratch: string): string {
  if (choices) return String(choices[0]);
  if (type !== "string") return type === "number" ? "1" : "false";
  const place = join(scratch, name);
  if (path === "file") {
    writeFileSync(place, "");
    return place;
  }
  if (path || /(DIR|DIRECTORY|FOLDER|ROOT|PATH)$/i.test(name)) {
    mkdirSync(place);
    return place;
  }
  if (/(URL|URI|ENDPOINT)$/i.test(name)) return "https://example.invalid/";
  return /EMAIL$/i.test(name) ? "someone@example.invalid" : "made-up-for-the-smoke-test";
}

/** What a user would fill in: the required fields, and no others. */
export function trialSettings(
  project: Project,
  settings: Setting[],
  scratch: string,
): TrialSettings {
  const trial: TrialSettings = { env: {}, madeUp: [] };
  for (const setting of settings.filter(({ name }) => name !== "MCP_STORE_URL")) {
    const { name, required } = setting;
    const own = process.env[name] || getEnv(project, name);
    // A path in .env is meant from the project's folder.
    const value = own && /^\.\.?([\\/]|$)/.test(own) ? join(project.root, own) : own;
    if (required && !value) trial.madeUp.push(name);
    trial.env[name] = required
      ? value || madeUpValue(setting, scratch)
      : String(setting.default ?? "");
  }
  return trial;
}

export function adviceFor({ madeUp }: TrialSettings): string {
  if (madeUp.length === 0) return "";
  return `\nIt was started with made-up values for ${madeUp.join(", ")}. Set real ones in .env; they are not packed.`;
}

/** Asks the server itself, so that tools which the runtime adds are listed too. */
export async function listsOf(
  server: { inspector: string; command: string[]; cwd: string; scratch: string },
  settings: TrialSettings,
): Promise<Lists> {
  const inspector = startInspector(server.inspector, server.cwd, server.scratch);
  const env = Object.entries({ ...settings.env, MCP_STORE_URL: "memory:" })
    .filter(([, value]) => value)
    .flatMap((pair) => ["-e", pair.join("=")]);
  const ask = (method: string): Promise<any> =>
    inspector.run([...server.command, "stdio", "--", ...env, "--method", method]);
  try {
    // A server without prompts lacks that method.
    const [{ tools }, { prompts }] = await Promise.all([
      ask("tools/list"),
      ask("prompts/list").catch(() => ({ prompts: [] })),
    ]);
    return { tools, hasPrompts: prompts.length > 0 };
  } catch (error) {
    throw new StepError(
      `The server does not run outside the project: ${messageOf(error)}\n${inspector.stderr()}${adviceFor(settings)}`,
    );
  } finally {
    await inspector.close();
  }
}
