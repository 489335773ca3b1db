// A bundle holds what the npm package would, and the packages that the build loads from node_modules.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { StepError, UsageError } from "../../../core/errors.js";
import type { Project } from "../../../project/project.js";
import { readTemplate } from "../../../system/own-package.js";
import { run } from "../../../system/process.js";
import type { About, BundledFile, Contents } from "../../bundle-part.js";
import { layOutPackages, manifestIn } from "./packages.js";
import { isPrivate, isSettingsFile } from "./private-files.js";

const describeScript = "scripts/publish/describe.js";
const packageList = "build/packages.json";
const sqliteDriver = "build/sqlite-driver.js";

async function outputOf(command: string, args: string[], cwd: string): Promise<any> {
  const { ok, stdout, output } = await run(command, args, { cwd });
  if (!ok) throw new StepError(`${[command, ...args].join(" ")} failed:\n${output}`);
  return JSON.parse(stdout);
}

function filesBelow(folder: string, prefix: string = ""): string[] {
  return readdirSync(join(folder, prefix)).flatMap((name) => {
    const stats = statSync(join(folder, prefix, name), { throwIfNoEntry: false });
    if (!stats || name === "node_modules") return [];
    return stats.isDirectory() ? filesBelow(folder, `${prefix}${name}/`) : [prefix + name];
  });
}

function read(path: string): BundledFile & { bytes: Buffer } {
  return { bytes: readFileSync(path), executable: (statSync(path).mode & 0o100) !== 0 };
}

/** The build, and what else "files" in package.json names. */
async function ownFiles(root: string): Promise<string[]> {
  const { files = [] } = manifestIn(root);
  const built = filesBelow(root, "build/");
  if (files.every((entry: string) => entry === "build")) {
    return [...built, ...readdirSync(root).filter((name) => /^licen[cs]e(\.\w+)?$/i.test(name))];
  }
  const packs = await outputOf("npm", ["pack", "--dry-run", "--json", "--ignore-scripts"], root);
  const [packed] = Object.values<{ files: { path: string }[] }>(packs);
  return [...built, ...packed!.files.map(({ path }) => path)];
}

export async function contentsOf({ root, answers }: Project): Promise<Contents> {
  if (![describeScript, packageList].every((path) => existsSync(join(root, path)))) {
    throw new UsageError(
      "This project's build is missing, or older than bundles. Run mcp-gen upgrade, install, and build.",
    );
  }
  const { name, version, description, author, license } = manifestIn(root);
  const about: About = {
    ...(await outputOf(process.execPath, [describeScript], root)),
    author: author?.name ?? author?.replace?.(/\s*[<(].*/, ""),
    license: typeof license === "string" ? license : undefined,
  };

  const files = new Map<string, BundledFile>();
  const leftOut: string[] = [];
  for (const path of new Set(await ownFiles(root))) {
    const file = read(join(root, path));
    if (isPrivate(join(root, path), file.bytes)) leftOut.push(path);
    else files.set(path, file);
  }
  const manifest = { name, version, description, type: "module" };
  files.set("package.json", { bytes: Buffer.from(JSON.stringify(manifest, null, 2)) });
  if (files.has(sqliteDriver)) {
    const text = readTemplate("typescript/bundle/sqlite-driver.js");
    files.set(sqliteDriver, { bytes: Buffer.from(text) });
  }

  const native = new Set<string>();
  const needed = JSON.parse(readFileSync(join(root, packageList), "utf8"));
  for (const [place, folder] of layOutPackages(root, needed)) {
    const { name: packageName, os, cpu } = manifestIn(folder);
    for (const path of filesBelow(folder).filter((each) => !isSettingsFile(each))) {
      files.set(place + path, read(join(folder, path)));
      if (path.endsWith(".node") || (os && cpu)) native.add(packageName);
    }
  }
  const node = answers.store === "sqlite" ? "22.13.0" : "20.19.0";
  return { about, files, leftOut, node, native: [...native].sort() };
}
