// Decides which packages are built in, and ships their licenses.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  externalPackages,
  findPackage,
  fromRoot,
  isFromRegistry,
  manifestOf,
  packageOf,
  root,
} from "../project.js";

/** The store loads its driver through this file, which `mcp-gen bundle` replaces. */
const SQLITE_DRIVER = "sqlite-driver.js";

/**
 * Node finds only some of the names that a CommonJS package exports, and refuses to import the
 * others, although the types and the tests know them all. Your code gets it through require().
 */
const REQUIRED = "\0required:";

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
        if (importer.startsWith(REQUIRED)) return { id, external: true };
        const isRuntime = fromRoot(importer).startsWith("src/runtime/");
        if (id === "libsql" && isRuntime) {
          const source = `export { default } from ${JSON.stringify(id)};\n`;
          this.emitFile({ type: "asset", fileName: SQLITE_DRIVER, source });
          return { id: `./${SQLITE_DRIVER}`, external: "absolute" };
        }
        authorUsesLibsql ||= name === "libsql";
        // A package that is built in may need another version than the project has.
        const wanted = findPackage(name, dirname(importer));
        if (wanted && wanted !== findPackage(name, root)) return null;
        return !isRuntime && isCommonJs(id) ? `${REQUIRED}${id}.cjs` : { id, external: true };
      },
    },
    load: {
      filter: { id: /^\0required:|\.node$/ },
      handler(id) {
        if (id.startsWith(REQUIRED)) {
          const wanted = id.slice(REQUIRED.length, -".cjs".length);
          return `module.exports = require(${JSON.stringify(wanted)});`;
        }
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

/** Whether import and require() both lead to one file, and that is CommonJS. */
function isCommonJs(id) {
  let file;
  try {
    file = createRequire(join(root, "package.json")).resolve(id);
    if (file !== fileURLToPath(import.meta.resolve(id))) return false;
  } catch {
    // It is not installed, or is for import only.
    return false;
  }
  return file.endsWith(".cjs") || (file.endsWith(".js") && typeOf(dirname(file)) !== "module");
}

function typeOf(folder) {
  if (existsSync(join(folder, "package.json"))) return manifestOf(folder).type;
  return dirname(folder) === folder ? undefined : typeOf(dirname(folder));
}

function licenseOf(folder) {
  const { name, version, license = "" } = manifestOf(folder);
  const file = readdirSync(folder, { withFileTypes: true }).find(
    (entry) => entry.isFile() && /^licen[cs]e/i.test(entry.name),
  );
  return `${name} ${version}\n\n${file ? readFileSync(join(folder, file.name), "utf8") : license}`;
}
