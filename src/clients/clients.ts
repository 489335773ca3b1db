import { join } from "node:path";
import type { ClientName } from "../core/client-names.js";

/** The facts of a user's machine that decide where clients keep their settings. */
export interface Machine {
  platform: NodeJS.Platform;
  home: string;
  env: Record<string, string | undefined>;
  /** The names in a folder; none if it does not exist. */
  list(folder: string): string[];
}

export interface Client {
  label: string;
  /** Relative to the project's root. Absent where the client reads no project file. */
  projectFile?: string;
  userFile(machine: Machine): string;
  format: "json" | "toml";
  /** The top-level key that holds the servers. */
  key: string;
  /** What makes the client refuse a JSON file that we could still edit. */
  refuses: ("comments" | "trailing commas" | "BOM")[];
  /** Put before a path in the project file, this makes it start at the project's root. */
  projectPrefix: string;
  /** Whether a stdio entry names its `type`. */
  typedStdio: boolean;
  /** How `env` in an entry names a variable of the client's own environment. */
  variable?(name: string): string;
  /** Or else the key of an entry that lists such variables. With neither, none is passed on. */
  forwardKey?: string;
  /** Whether only the client's own command may change its user file. */
  writesUserFile?: boolean;
  /** An HTTP entry. The token is named by its variable, never written. Absent: stdio only. */
  http?(url: string, tokenVariable: string | undefined): Record<string, unknown>;
  /** What the user still has to do before the client uses the entry. */
  next: { project?: string; user: string };
}

const bearer = (reference: string | undefined) =>
  reference && { headers: { Authorization: `Bearer \${${reference}}` } };

function settingsFolder({ platform, home, env }: Machine): string {
  if (platform === "darwin") return join(home, "Library", "Application Support");
  if (platform === "win32") return env.APPDATA || join(home, "AppData", "Roaming");
  return env.XDG_CONFIG_HOME || join(home, ".config");
}

/** The packaged Windows build reads a private copy of AppData and ignores the documented file. */
function claudeDesktopFolder(machine: Machine): string {
  if (machine.platform === "win32") {
    const local = machine.env.LOCALAPPDATA || join(machine.home, "AppData", "Local");
    const packages = join(local, "Packages");
    const packaged = machine.list(packages).find((name) => name.startsWith("Claude_"));
    if (packaged) return join(packages, packaged, "LocalCache", "Roaming", "Claude");
  }
  return join(settingsFolder(machine), "Claude");
}

export const clients: Record<ClientName, Client> = {
  "claude-code": {
    label: "Claude Code",
    projectFile: ".mcp.json",
    userFile: ({ home, env }) => join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"),
    format: "json",
    key: "mcpServers",
    refuses: ["comments", "trailing commas"],
    projectPrefix: "${CLAUDE_PROJECT_DIR:-.}/",
    typedStdio: true,
    variable: (name) => `\${${name}}`,
    writesUserFile: true,
    http: (url, token) => ({ type: "http", url, ...bearer(token) }),
    next: {
      project: "Start Claude Code in the project's folder and approve the server.",
      user: "Start a new Claude Code session.",
    },
  },
  "claude-desktop": {
    label: "Claude Desktop",
    userFile: (machine) => join(claudeDesktopFolder(machine), "claude_desktop_config.json"),
    format: "json",
    key: "mcpServers",
    refuses: ["comments", "trailing commas", "BOM"],
    projectPrefix: "",
    typedStdio: false,
    next: { user: "Quit and restart Claude Desktop." },
  },
  cursor: {
    label: "Cursor",
    projectFile: ".cursor/mcp.json",
    userFile: ({ home }) => join(home, ".cursor", "mcp.json"),
    format: "json",
    key: "mcpServers",
    refuses: [],
    projectPrefix: "${workspaceFolder}/",
    typedStdio: true,
    variable: (name) => `\${env:${name}}`,
    http: (url, token) => ({ url, ...bearer(token && `env:${token}`) }),
    next: { project: "Open the project's folder in Cursor.", user: "Restart Cursor." },
  },
  vscode: {
    label: "VS Code",
    projectFile: ".vscode/mcp.json",
    userFile: (machine) => join(settingsFolder(machine), "Code", "User", "mcp.json"),
    format: "json",
    key: "servers",
    refuses: [],
    projectPrefix: "${workspaceFolder}/",
    typedStdio: true,
    variable: (name) => `\${env:${name}}`,
    http: (url, token) => ({ type: "http", url, ...bearer(token && `env:${token}`) }),
    next: {
      project: 'Open the project\'s folder in VS Code and run "MCP: List Servers".',
      user: 'In VS Code, run "MCP: List Servers".',
    },
  },
  gemini: {
    label: "Gemini CLI",
    projectFile: ".gemini/settings.json",
    userFile: ({ home, env }) => join(env.GEMINI_CLI_HOME || home, ".gemini", "settings.json"),
    format: "json",
    key: "mcpServers",
    refuses: ["trailing commas", "BOM"],
    projectPrefix: "",
    typedStdio: false,
    variable: (name) => `\${${name}}`,
    http: (url, token) => ({ type: "http", url, ...bearer(token) }),
    next: {
      project: "Start Gemini CLI in the project's folder and trust that folder.",
      user: "Start Gemini CLI in a trusted folder: elsewhere it disables every server.",
    },
  },
  codex: {
    label: "Codex",
    projectFile: ".codex/config.toml",
    userFile: ({ home, env }) => join(env.CODEX_HOME || join(home, ".codex"), "config.toml"),
    format: "toml",
    key: "mcp_servers",
    refuses: [],
    projectPrefix: "",
    typedStdio: false,
    forwardKey: "env_vars",
    http: (url, token) => ({ url, ...(token && { bearer_token_env_var: token }) }),
    next: {
      project: "Start Codex in the project's folder and trust that folder.",
      user: "Start a new Codex session.",
    },
  },
};
