import { randomBytes } from "node:crypto";
import { envFileOf } from "../core/answers.js";
import { parseDotenv, withoutSetting, withSetting } from "../core/dotenv.js";
import type { Project } from "./project.js";
import { plainText, styledLike } from "../core/text.js";

const header = ({ answers }: Project): string =>
  `# Secrets and local settings. Never commit this file. See ${envFileOf(answers)}.example.\n`;

export const newSecret = (): string => randomBytes(24).toString("hex");

const readEnv = (project: Project): string =>
  plainText(project.files.read(envFileOf(project.answers)) ?? header(project));

function writeEnv({ files, answers }: Project, text: string): void {
  const path = envFileOf(answers);
  files.write(path, styledLike(files.read(path) ?? "", text), 0o600);
}

/** Every new project has the file, so that the secrets that its author adds are private too. */
export const addEnvFile = (project: Project): void => writeEnv(project, header(project));

export const getEnv = (project: Project, name: string): string | undefined =>
  parseDotenv(readEnv(project), envFileOf(project.answers))[name];

/** Gives a setting this value in `.env`. An earlier value stays as a comment. */
export function setEnv(project: Project, name: string, value: string, comment?: string): void {
  if (getEnv(project, name) === value) return;
  const file = envFileOf(project.answers);
  writeEnv(project, withSetting(readEnv(project), name, value, comment, file));
}

export function unsetEnv(project: Project, name: string): void {
  if (!getEnv(project, name)) return;
  writeEnv(project, withoutSetting(readEnv(project), name, envFileOf(project.answers)));
}
