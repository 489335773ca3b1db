// Decides which packages are built in, and ships their licenses.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { externalPackages, findPackage, fromRoot, isFromRegistry } from "../project.js";
import { manifestOf, packageOf, root } from "../project.js";

/** The store loads its driver through this file, which `mcp-gen bundle` replaces. */
const SQLITE_DRIVER = "sqlite-driver.js";

export function packages() {
  let external;
  let authorUsesLibsql;
  return {
    name: "packages",
    buildStart() {
      external = externalPackages();
      authorUsesLibsql = false;
      this.addWatchFile(join(root, "package.json"));
    },
    resolveId: {
      filter: { id: /^(?!node:)[@\w]/ },
      handler(id, importer) {
        const name = /^(@[^/]+\/)?[^/]+/.exec(id)[0];
        if (!importer || !external.includes(name)) return null;
        if (id === "libsql" && fromRoot(importer).startsWith("src/runtime/")) {
          const source = `export { default } from ${JSON.stringify(id)};\n`;
          this.emitFile({ type: "asset", fileName: SQLITE_DRIVER, source });
          return { id: `./${SQLITE_DRIVER}`, external: "absolute" };
        }
        authorUsesLibsql ||= name === "libsql";
        // A package that is built in may need another version than the project has.
        const wanted = findPackage(name, dirname(importer));
        return !wanted || wanted === findPackage(name, root) ? { id, external: true } : null;
      },
    },
    load: {
      filter: { id: /\.node$/ },
      handler(id) {
        const { name } = manifestOf(packageOf(id));
        this.error(
          `${name} is native, and cannot be built in. Add it to "dependencies" in package.json.`,
        );
      },
    },
    generateBundle(_options, output) {
      const files = Object.values(output)
        .flatMap((chunk) => chunk.moduleIds ?? [])
        // A module that a plugin made may hold the code of other files.
        .flatMap((id) => this.getModuleInfo(id)?.meta.embeddedFiles ?? id);
      const folders = new Set(files.filter(isAbsolute).map(packageOf).filter(isFromRegistry));
      const source = [...folders].map(licenseOf).sort().join("\n\n-----\n\n");
      this.emitFile({ type: "asset", fileName: "THIRD-PARTY-LICENSES.txt", source });
      // `mcp-gen bundle` packs these.
      const needed = external.filter((name) => name !== "libsql" || authorUsesLibsql);
      this.emitFile({ type: "asset", fileName: "packages.json", source: JSON.stringify(needed) });
    },
  };
}

function licenseOf(folder) {
  const { name, version, license = "" } = manifestOf(folder);
  const file = readdirSync(folder, { withFileTypes: true }).find(
    (entry) => entry.isFile() && /^licen[cs]e/i.test(entry.name),
  );
  return `${name} ${version}\n\n${file ? readFileSync(join(folder, file.name), "utf8") : license}`;
}
