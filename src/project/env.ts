import { randomBytes } from "node:crypto";
import { parseDotenv, withoutSetting, withSetting } from "../core/dotenv.js";
import type { Project } from "./project.js";
import { plainText, styledLike } from "../core/text.js";

const header = "# Secrets and local settings. Never commit this file. See .env.example.\n";

export const newSecret = (): string => randomBytes(24).toString("hex");

const readEnv = ({ files }: Project): string => plainText(files.read(".env") ?? header);

function writeEnv({ files }: Project, text: string): void {
  files.write(".env", styledLike(files.read(".env") ?? "", text), 0o600);
}

/** Every new project has the file, so that the secrets that its author adds are private too. */
export const addEnvFile = (project: Project): void => writeEnv(project, header);

export const getEnv = (project: Project, name: string): string | undefined =>
  parseDotenv(readEnv(project))[name];

/** Gives a setting this value in `.env`. An earlier value stays as a comment. */
export function setEnv(project: Project, name: string, value: string, comment?: string): void {
  if (getEnv(project, name) === value) return;
  writeEnv(project, withSetting(readEnv(project), name, value, comment));
}

export function unsetEnv(project: Project, name: string): void {
  if (getEnv(project, name)) writeEnv(project, withoutSetting(readEnv(project), name));
}
