import type { ServerInfo } from "../../../engine/engine.js";
import { fieldsOf, settingFromText } from "../../../engine/read-settings.js";
import type { Project } from "../../project.js";
import { ownSettings, type OwnSetting } from "./own-settings.js";

/** What --describe prints as JSON, for programs that register, publish or bundle the server. */
export interface Description extends ServerInfo {
  /** The first is the default. */
  transports: string[];
  settings: OwnSetting[];
  tools: { name: string; description: string }[];
  /** By name, what is wrong with the settings that the environment gives. Absent if nothing is. */
  problems?: Record<string, string>;
}

export function descriptionOf(
  info: ServerInfo,
  project: Project,
  transports: string[],
): Description {
  const { title, icons, websiteUrl } = project.definitions.server;
  const tools = project.definitions.tools.map(({ name, description }) => ({ name, description }));
  const settings = ownSettings(project);
  const problems = problemsOf(project);
  return { ...info, title, icons, websiteUrl, transports, settings, tools, problems };
}

function problemsOf({ settings }: Project): Description["problems"] {
  const problems = Object.entries(fieldsOf(settings)).flatMap(([name, field]) => {
    const text = process.env[name];
    try {
      const issue = text && field.safeParse(settingFromText(field, text)).error?.issues[0];
      return issue ? [[name, issue.message]] : [];
    } catch {
      // A transform of the author's has thrown. Its message may repeat a secret.
      return [[name, "Its check in src/config.ts throws"]];
    }
  });
  return problems.length > 0 ? Object.fromEntries(problems) : undefined;
}

export function helpText({ name, description, transports, settings }: Description): string {
  const bare = settings
    .filter(({ positional }) => positional)
    .map((setting) => {
      const word = setting.list ? `${setting.name}...` : setting.name;
      return setting.required ? word : `[${word}]`;
    });
  const transport = transports.length > 1 ? [`[${transports.join("|")}]`] : [];
  const rows: [string, string][] = [
    ...settings.map(rowOf),
    ["--version", "Print the version."],
    ["--describe", "Print these settings as JSON."],
    ["-h, --help", "Print this help."],
  ];
  const width = Math.max(...rows.map(([left]) => left.length));
  const paragraphs = [
    ["Usage:", name, ...transport, "[options]", ...bare].join(" "),
    description,
    `This is an MCP server, for a client to ${transports[0] === "stdio" ? "start" : "connect to"}.`,
    ["Options:", ...rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`)].join("\n"),
    settings.length > 0 && "An argument wins over its environment variable.",
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}

function rowOf(setting: OwnSetting): [string, string] {
  const { flag, type, choices, description, required, secret } = setting;
  const facts = [
    required && "required",
    setting.list && "may be repeated",
    setting.default !== undefined && `default: ${setting.default}`,
    `env: ${setting.name}${setting.list ? ", with commas" : ""}`,
    secret && "a secret, so prefer the environment",
  ];
  const value = choices?.join("|") ?? (type === "number" ? "NUMBER" : "VALUE");
  return [
    type === "boolean" ? flag : `${flag} ${value}`,
    `${description ?? ""} (${facts.filter(Boolean).join("; ")})`.trimStart(),
  ];
}
