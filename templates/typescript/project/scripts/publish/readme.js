// Rewrites the parts of README.md between <!-- NAME --> and <!-- /NAME -->. All else is yours.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { manifestOf, root } from "../project.js";

export function updateReadme(description) {
  const file = join(root, "README.md");
  if (!existsSync(file)) return;
  const before = readFileSync(file, "utf8");
  const lineEnd = before.includes("\r\n") ? "\r\n" : "\n";
  const parts = { clients, http, settings, tools };
  const after = before.replace(
    /<!-- (clients|http|settings|tools) -->[^]*?<!-- \/\1 -->/g,
    (_, name) =>
      [`<!-- ${name} -->`, ...parts[name](description), `<!-- /${name} -->`]
        .join("\n\n")
        .replaceAll("\n", lineEnd),
  );
  if (after !== before) writeFileSync(file, after);
}

/** One line of Markdown that shows this text as it is. */
function plain(text = "") {
  const line = text.replace(/\s+/g, " ").trim();
  return line.replace(/[\\`*[\]<>|~]|&(?=#?\w+;)|\b_|_\b/g, "\\$&");
}

const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\``;

function clients({ name, settings: all }) {
  const needed = all.filter(({ required }) => required);
  // A bare argument is read by its place, so only the first ones can be given that way.
  const firstNamed = all.findIndex((each) => !each.positional || !each.required || each.secret);
  const bare = firstNamed < 0 ? all : all.slice(0, firstNamed);
  const names = needed.filter((each) => !bare.includes(each)).map((each) => each.name);
  const args = ["-y", manifestOf(root).name, ...bare.map((each) => each.name)];
  const npx = `npx ${args.join(" ")}`;
  const env = names.map((each) => ` --env ${each}=VALUE`).join("");

  const list = `[${args.map((each) => JSON.stringify(each)).join(", ")}]`;
  const pairs = names.map((each) => `"${each}": "VALUE"`).join(", ");
  const fields = ['"command": "npx"', `"args": ${list}`, ...(pairs ? [`"env": { ${pairs} }`] : [])];
  const entry = `    "${name}": {\n      ${fields.join(",\n      ")}\n    }`;
  const json = (key) => fenced("json", `{\n  "${key}": {\n${entry}\n  }\n}`);
  const placeholders = [...bare.map((each) => each.name), ...(names.length > 0 ? ["VALUE"] : [])];
  const hint = `Put your own values in place of ${placeholders.map((each) => `\`${each}\``).join(", ")}.`;
  return [
    ...(placeholders.length > 0 ? [hint] : []),
    fenced("sh", [...names.map((each) => `${each}=VALUE`), npx].join(" ")),
    "Claude Code:",
    fenced("sh", `claude mcp add ${name}${env} -- ${npx}`),
    "Codex:",
    fenced("sh", `codex mcp add ${name}${env} -- ${npx}`),
    "Claude Desktop (`claude_desktop_config.json`), Cursor (`.cursor/mcp.json`) and Gemini CLI (`.gemini/settings.json`):",
    json("mcpServers"),
    "VS Code (`.vscode/mcp.json`):",
    json("servers"),
  ];
}

function http() {
  return [fenced("sh", `npx -y ${manifestOf(root).name} http`)];
}

function settings({ settings: all }) {
  if (all.length === 0) return ["It has no settings of its own."];
  const lines = all.map((setting) => {
    const facts = [
      setting.flag && !setting.secret && `\`${setting.flag}\``,
      setting.required && "required",
      setting.secret && "secret",
      setting.choices && `one of ${plain(setting.choices.join(", "))}`,
      setting.default !== undefined && `default: ${plain(String(setting.default))}`,
    ].filter(Boolean);
    const meaning = setting.description ? `: ${plain(setting.description)}` : "";
    return `- \`${setting.name}\` (${facts.join("; ")})${meaning}`;
  });
  return ["Give each as an environment variable, or with its flag.", lines.join("\n")];
}

function tools({ tools: all }) {
  if (all.length === 0) return ["It has no tools."];
  return [all.map(({ name, description }) => `- \`${name}\`: ${plain(description)}`).join("\n")];
}
