// Gives server.json the package's version and the server's settings. What you wrote there stays.
// It runs after every build, which it never fails, and with --or-fail before every pack.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { manifestOf, readJson, root, sourceTexts } from "../project.js";
import { describe } from "./describe.js";

function updateServerJson({ settings }) {
  const file = join(root, "server.json");
  if (!existsSync(file)) return;
  const { name, version } = manifestOf(root);
  const json = readJson(file);
  const before = JSON.stringify(json);
  json.version = version;
  for (const entry of json.packages ?? []) {
    if (entry.registryType !== "npm") continue;
    const variables = withSettings(entry.environmentVariables ?? [], settings);
    Object.assign(entry, { identifier: name, version });
    entry.environmentVariables = variables.length > 0 ? variables : undefined;
  }
  if (JSON.stringify(json) === before) return;
  const lineEnd = readFileSync(file, "utf8").includes("\r\n") ? "\r\n" : "\n";
  writeFileSync(file, `${JSON.stringify(json, null, 2)}\n`.replaceAll("\n", lineEnd));
}

function withSettings(listed, settings) {
  // A variable that is not the runtime's, and that your source no longer names, has been removed.
  const source = sourceTexts().join("\n");
  const kept = listed.filter(
    ({ name }) => /^(MCP_|PORT$|LOG_LEVEL$)/.test(name) || source.includes(name),
  );
  const variables = new Map(kept.map((variable) => [variable.name, variable]));
  for (const { name, description, required = false, secret } of settings) {
    const old = variables.get(name);
    variables.set(name, {
      ...old,
      name,
      description: description ?? old?.description,
      isRequired: required,
      isSecret: secret,
    });
  }
  return [...variables.values()];
}

try {
  updateServerJson(describe());
} catch (error) {
  console.error(`server.json was not updated. ${error.message}`);
  if (process.argv.includes("--or-fail")) process.exitCode = 1;
}
