import { posix } from "node:path";
import { fileStem } from "../identifiers.js";
import type { ToolNames } from "./tool-names.js";

const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** One word alone, such as `echo`, shows no style. */
const casings: [shownBy: RegExp, spell: (words: string[]) => string][] = [
  [/^[a-z\d]+(_[a-z\d]+)+$/, (words) => words.join("_")],
  [/^[a-z\d]+(-[a-z\d]+)+$/, (words) => words.join("-")],
  [/^[a-z][a-z\d]*[A-Z][a-zA-Z\d]*$/, ([first, ...rest]) => first + rest.map(capital).join("")],
  [/^[A-Z][a-z\d]+[A-Z][a-zA-Z\d]*$/, (words) => words.map(capital).join("")],
];

/** The most frequent value. Of equals, the first wins. */
function commonest<T>(values: T[]): T | undefined {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** A portable name, spelled as most of `others` are, if they show a style. */
export function spelledLike(others: string[], name: string): string | undefined {
  const votes = casings.flatMap(([shownBy, spell]) =>
    others.filter((other) => shownBy.test(other)).map(() => spell),
  );
  return commonest(votes)?.(name.split("_"));
}

/** The new file's path without its extension, named like its neighbours: `tools/sendMail.tool`. */
export function toolStem(folder: string, paths: string[], name: string): string {
  const neighbours = paths
    .filter((path) => posix.dirname(path) === folder)
    .map((path) => posix.parse(path).name)
    .filter((stem) => stem !== "index");
  const suffix = commonest(neighbours.map((stem) => /\.tools?$/.exec(stem)?.[0] ?? "")) ?? "";
  const stems = neighbours.map((stem) => stem.split(".")[0]!);
  const spelled = name.includes("_") ? spelledLike(stems, name) : undefined;
  return posix.join(folder, (spelled ?? fileStem(name)) + suffix);
}

/** The path up to its first folder with a name like `tools` or `mcp-tools`. */
const toolsFolderOf = (path: string): string | undefined =>
  /^(.*?(?:^|[/_-])tools?)\//i.exec(path)?.[1];

/** The folder where the project keeps its tools, or a new one beside the server's file. */
export function toolsFolder(serverPath: string, paths: string[], tools: ToolNames[]): string {
  const beside = posix.dirname(serverPath);
  const defining = tools.map(({ path }) => path).filter((path) => path !== serverPath);
  const inUse = commonest(defining.flatMap((path) => toolsFolderOf(path) ?? []));
  if (inUse) return inUse;

  // A `tools` folder outside `src` holds a repository's scripts, and is not compiled with it.
  const named = [...new Set(paths.flatMap((path) => toolsFolderOf(path) ?? []))];
  for (let folder = beside; folder !== "."; folder = posix.dirname(folder)) {
    const below = named.filter((path) => path.startsWith(`${folder}/`));
    if (below[0]) return below.sort((a, b) => a.length - b.length)[0]!;
  }

  const elsewhere = defining.map(posix.dirname).filter((folder) => folder !== beside);
  const shared = commonest(elsewhere);
  if (shared && elsewhere.filter((folder) => folder === shared).length > 1) return shared;

  // Vercel and Next.js would serve any file below `api` or `pages` as a route.
  const routes = /^(src\/)?pages\/|^api\//.exec(serverPath);
  return routes ? `${routes[1] ?? ""}lib/tools` : posix.join(beside, "tools");
}
