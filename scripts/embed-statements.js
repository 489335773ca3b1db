// spec/statements/ has the one copy of each backend's SQL or Lua. This gives it to the runtime as a
// module, which git ignores here and which generated projects get like any other runtime file.
import { readdirSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import fs from "fs-extra";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = join(root, "spec/statements");

function asModule(text) {
  const [heading, ...sections] = text.replaceAll("\r\n", "\n").split(/^-- name: (\w+)\n/m);
  const comment = heading.trim().replace(/^--/gm, "//");
  const constants = [];
  for (let index = 0; index < sections.length; index += 2) {
    const body = sections[index + 1].trim();
    constants.push(`export const ${sections[index]}: string = String.raw\`\n${body}\`;\n`);
  }
  return [`${comment}\n`, ...constants].join("\n");
}

for (const file of readdirSync(folder)) {
  const store = join(root, "templates/typescript/project/src/runtime/store", parse(file).name);
  const target = join(store, "statements.ts");
  const text = asModule(readFileSync(join(folder, file), "utf8"));
  // Tests build while others read this file, so it is written only when it changes.
  if (!fs.existsSync(target) || readFileSync(target, "utf8") !== text)
    fs.outputFileSync(target, text);
}
