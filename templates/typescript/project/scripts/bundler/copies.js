// Decides which files a reference brings into build/files/.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fromRoot, isFromRegistry, isPrivate, isWithin, manifestOf, root } from "../project.js";

/**
 * The files that `path` stands for, when the module `id` of the package in `home` names it.
 * Throws, with the reason, if the build would need a file that it cannot have.
 */
export function filesToCopy({ path, isPrefix }, id, home) {
  const folder = isPrefix ? dirname(path) : path;
  const refusal = (reason) => new Error(`uses ${fromRoot(folder) || "."}, ${reason}`);
  if (isFromRegistry(home) && (!isWithin(home, path) || isWithin(folder, id))) {
    const { name } = manifestOf(home);
    throw refusal(`so ${name} cannot be built in. Add it to "dependencies" in package.json.`);
  }
  if (!isWithin(home, path)) {
    throw refusal("which is outside its package. Move it in, or name it with a setting.");
  }

  const isSource = isWithin(join(home, "src"), path);
  if (isSource && !isFromRegistry(home) && !existsSync(folder)) {
    throw refusal("which does not exist. What the server writes belongs outside src/.");
  }
  if (isSource && isPrivate(path)) {
    throw refusal(
      'and a database or a secret is never copied. Move it out of src/. To ship it all the same, name it in "files" in package.json.',
    );
  }
  // These are in their place wherever the server runs.
  const isShipped =
    home === root && /^(package\.json|(build|node_modules)(\/.*)?)$/.test(fromRoot(path));
  if (isShipped || !existsSync(folder)) return [];

  const files = filesBelow(folder)
    .filter((file) => file.startsWith(path) && !isPrivate(file))
    // A module's own folder is named for the data in it. Its code is built in.
    .filter((file) => !(isWithin(folder, id) && /\.[cm]?tsx?$/.test(file)));
  return isSource || isFromRegistry(home) ? files : notIgnoredByGit(files, home);
}

function filesBelow(path) {
  const found = statSync(path, { throwIfNoEntry: false });
  if (/^(\.git.*|node_modules)$/.test(basename(path)) || !found) return [];
  if (!found.isDirectory()) return found.isFile() ? [path] : [];
  return readdirSync(path).flatMap((name) => filesBelow(join(path, name)));
}

/** Outside src/, what git ignores is this installation's own, such as a cache or a token. */
function notIgnoredByGit(files, cwd) {
  const options = { cwd, input: files.join("\0"), encoding: "utf8", maxBuffer: Infinity };
  const { stdout } = spawnSync("git", ["check-ignore", "--stdin", "-z"], options);
  const ignored = new Set(stdout?.split("\0"));
  return files.filter((file) => !ignored.has(file));
}
