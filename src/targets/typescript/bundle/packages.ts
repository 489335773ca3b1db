// Lays out installed packages, and all that they need, as a node_modules folder without links.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { UsageError } from "../../../core/errors.js";
import { parseObject } from "../../../core/json.js";

export function manifestIn(folder: string): Record<string, any> {
  const path = join(folder, "package.json");
  return parseObject(path, readFileSync(path, "utf8"));
}

function findInstalled(name: string, folder: string): string | undefined {
  const candidate = join(folder, "node_modules", name);
  if (existsSync(join(candidate, "package.json"))) return realpathSync(candidate);
  return dirname(folder) === folder ? undefined : findInstalled(name, dirname(folder));
}

/** An optional peer is there only if the project itself depends on it. */
function needsOf(folder: string): string[] {
  const manifest = manifestIn(folder);
  const peers = Object.keys(manifest.peerDependencies ?? {}).filter(
    (name) => !manifest.peerDependenciesMeta?.[name]?.optional,
  );
  return [...Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }), ...peers];
}

/** Gives, by place in the bundle, the folder of each package. Each finds the versions that it finds now. */
export function layOutPackages(root: string, names: string[]): Map<string, string> {
  const placed = new Map<string, string>();
  /** `chain` has the places that the package searches, the nearest first. "" is the bundle's top. */
  const queue = [{ folder: root, names, chain: [""] }];
  for (const { folder, names: needs, chain } of queue) {
    for (const name of needs) {
      const source = findInstalled(name, folder);
      if (!source && !manifestIn(folder).dependencies?.[name]) continue;
      if (!source) throw new UsageError(`${name} is not installed. Install, then bundle again.`);
      const places = chain.map((place) => `${place}node_modules/${name}/`);
      const visible = places.find((place) => placed.has(place));
      if (visible && placed.get(visible) === source) continue;
      const place = visible ? places[0]! : places.at(-1)!;
      placed.set(place, source);
      queue.push({
        folder: source,
        names: needsOf(source),
        chain: [place, ...(visible ? chain : [""])],
      });
    }
  }
  return placed;
}
