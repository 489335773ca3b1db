// The manifest.json of an MCP bundle, version 0.3.
import type { Contents, Setting } from "../targets/bundle-part.js";

export interface Lists {
  tools: { name: string; description?: string }[];
  hasPrompts: boolean;
}

/** NOTES_DIR gives "Notes dir". */
function titleOf(name: string): string {
  const words = name.replace(/([a-z\d])([A-Z])/g, "$1 $2").replaceAll("_", " ");
  return words[0]!.toUpperCase() + words.slice(1).toLowerCase();
}

function fieldOf(setting: Setting): object {
  const { name, description = titleOf(name), required = false, secret, path, choices } = setting;
  const isPicked = !secret && (path === "directory" || path === "file");
  return {
    type: isPicked ? path : setting.type,
    title: titleOf(name),
    description: choices ? `${description} (one of ${choices.join(", ")})` : description,
    required,
    sensitive: secret,
    // Without a default, a field left empty arrives as its own placeholder. "" counts as unset.
    default: required ? undefined : (setting.default ?? ""),
  };
}

export function manifestOf({ about, node, native }: Contents, entry: string, lists: Lists): object {
  const { name, settings } = about;
  return {
    manifest_version: "0.3",
    name,
    display_name: about.title,
    version: about.version,
    description: about.description || name,
    author: { name: about.author || name },
    homepage: about.websiteUrl,
    license: about.license,
    server: {
      type: "node",
      entry_point: entry,
      mcp_config: {
        command: "node",
        args: [`\${__dirname}/${entry}`, "stdio"],
        env: Object.fromEntries(
          settings.map((each) => [each.name, `\${user_config.${each.name}}`]),
        ),
      },
    },
    tools: lists.tools.map((tool) => ({ name: tool.name, description: tool.description })),
    // A listed prompt must have its text, which ours have only when they are called.
    prompts_generated: lists.hasPrompts || undefined,
    user_config: Object.fromEntries(settings.map((each) => [each.name, fieldOf(each)])),
    compatibility: {
      platforms: native.length > 0 ? [process.platform] : undefined,
      runtimes: { node: `>=${node}` },
    },
  };
}
