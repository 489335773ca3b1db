// Building moves code away from the files that it names by its own place. This gives each module
// its old place back, copies its data to build/files/ and builds the scripts that it starts.
import { cpSync, existsSync, readFileSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fromRoot, isFromRegistry, isWithin, manifestOf, packageOf, root } from "../project.js";
import { filesToCopy } from "./copies.js";
import { analyze, calleeOf, textOf } from "./references.js";
import { starterOf } from "./stack-traces.js";

const LOCATE = JSON.stringify(join(import.meta.dirname, "locate.js"));

/** These are written for their place in build/. */
const KNOWS_THE_BUILD = /^(src\/(index\.ts$|handler\.ts$|runtime\/)|scripts\/bundler\/)/;

/** A script that goes to one of these is wanted as text, and is not run. */
const READS = /^(readFile|readdir|createReadStream|open|stat|copyFile|cp)(Sync)?$/;

/** Code that starts a thread or a process, or that runs as one. */
const RUNS_APART = /worker_threads|child_process/;

export function files() {
  /** By path in build/files/, the file to copy there. */
  const copies = new Map();
  /** The chunks of the scripts that run in a thread or process of their own. */
  const started = new Set();
  return {
    name: "files",
    buildStart() {
      copies.clear();
      started.clear();
    },
    transform: {
      filter: {
        id: /\.[cm]?[jt]sx?$/,
        code: /import\.meta\.|__dirname|__filename|import\(\s*(`\.|["'][^"']*["']\s*\+)|readFile/,
      },
      handler(code, id) {
        if (!isAbsolute(id) || KNOWS_THE_BUILD.test(fromRoot(id))) return null;
        const program = this.parse(code, { lang: /\.[cm]?(tsx?|jsx?)$/.exec(id)[1] });
        const edited = rewrite(this, code, program, resolve(id), { copies, started });
        // No edit adds a line, so the lines of a stack trace stay right.
        return edited === code ? null : { code: edited, map: null };
      },
    },
    generateBundle(_options, output) {
      for (const name of new Set([...started].map((chunk) => this.getFileName(chunk)))) {
        const fileName = name.replace(/js$/, "start.js");
        this.emitFile({ type: "asset", fileName, source: starterOf(output[name]) });
      }
    },
    writeBundle({ dir }) {
      for (const [name, file] of copies) {
        cpSync(file, resolve(root, dir, "files", name), { dereference: true });
      }
    },
  };
}

function rewrite(bundler, code, program, id, { copies, started }) {
  const home = isWithin(join(root, "src"), id) ? root : packageOf(id);
  const { nodes, anchors, references } = analyze(program, id);
  const isModule = program.body.some(({ type }) => /^(Import|Export)/.test(type));
  const usesImport = isModule || code.includes("import.meta.");
  const locate = usesImport ? "__locate" : `require(${LOCATE})`;
  const where = ({ start }) => `${fromRoot(id)}:${code.slice(0, start).split("\n").length}`;
  /** Another package's files get a place in the project, since its own may not be there. */
  const placeOf = (path) =>
    home === root
      ? fromRoot(path)
      : join("_packages", manifestOf(home).name, relative(home, path)).replaceAll(sep, "/");

  /** Each replaces the text from `start` to `end`. */
  const edits = [];
  function wrap({ start, end }, parent, before, after) {
    const key = parent.shorthand ? `${parent.key.name}: ` : "";
    edits.push({ start, end: start, text: key + before }, { start: end, end, text: after });
  }

  for (const reference of references) {
    const { node, parent, path } = reference;
    if (path === id && !/^(Worker|fork)$/.test(calleeOf(parent))) continue;
    const script = !READS.test(calleeOf(parent)) && scriptAt(path);
    if (script) {
      const chunk = bundler.emitFile({ type: "chunk", id: script });
      const runsApart = RUNS_APART.test(code) || RUNS_APART.test(readFileSync(script, "utf8"));
      if (runsApart) started.add(chunk);
      const url = `import.meta.ROLLUP_FILE_URL_${chunk}`;
      wrap(node, parent, `${locate}.${runsApart ? "starter" : "script"}(`, `, ${url})`);
      continue;
    }
    if (path === root) {
      bundler.warn(
        `${where(node)} uses the project's whole folder. Of that, only what "files" in package.json names is published.`,
      );
    }
    try {
      for (const file of path === root ? [] : filesToCopy(reference, id, home)) {
        copies.set(placeOf(file), file);
        bundler.addWatchFile(file);
      }
    } catch (error) {
      bundler.error(`${where(node)} ${error.message}`);
    }
    wrap(node, parent, `${locate}.file(`, ")");
  }
  if (isFromRegistry(home) && edits.length === 0) return code;

  for (const { node, parent, anchor } of anchors) {
    const place = JSON.stringify(placeOf(anchor === "dirname" ? dirname(id) : id));
    const text = `${locate}.${anchor === "url" ? "urlOf" : "pathOf"}(${place})`;
    const isWrapped = edits.some(({ start }) => start === node.start);
    const key = parent.shorthand && !isWrapped ? `${parent.key.name}: ` : "";
    edits.push({ start: node.start, end: node.end, text: key + text });
  }
  const imports = usesImport && edits.length > 0 ? [`import * as __locate from ${LOCATE};`] : [];

  for (const node of isFromRegistry(home) ? [] : nodes) {
    const target = node.type === "ImportExpression" ? node.source : node.arguments?.[0];
    const text = target ? textOf(target) : "";
    const isRelative = /^\.\.?\//.test(text);
    const isWrittenOut = typeof target?.value === "string" || target?.expressions?.length === 0;
    if (node.type === "ImportExpression" && isRelative && !isWrittenOut) {
      bundler.error(
        `${where(node)} imports a path that is known only at run time, so the build cannot include it. Write out each import(), and choose among them.`,
      );
    } else if (isRelative && isWrittenOut && isRequire(node) && usesImport) {
      // The bundler does not follow a require() that comes from createRequire().
      const name = `__required${imports.length}`;
      imports.push(`import ${name} from ${JSON.stringify(text)};`);
      edits.push({ start: node.start, end: node.end, text: name });
    } else if (isRelative && calleeOf(node) === "resolve" && isResolver(node.callee.object)) {
      bundler.error(
        `${where(node)} resolves ${text}, which the build cannot follow. Write new URL(${JSON.stringify(text)}, import.meta.url).`,
      );
    } else if (isWrittenOut && READS.test(calleeOf(node)) && isProjectFile(text)) {
      bundler.warn(
        `${where(node)} reads ${text} from the working directory, and clients start the server elsewhere. To ship the file, name it with new URL(…, import.meta.url).`,
      );
    }
  }
  return [applyEdits(code, edits), ...imports].join("\n");
}

/** The source of the script at `path`. As in an import, "worker.js" may mean worker.ts. */
function scriptAt(path) {
  if (!/\.[cm]?[jt]s$/.test(path)) return undefined;
  return [path, path.replace(/js$/, "ts")].find((each) => existsSync(each));
}

function isRequire({ callee }) {
  return callee?.name === "require" || calleeOf(callee) === "createRequire";
}

function isResolver(object) {
  return object?.type === "MetaProperty" || object?.name === "require";
}

function isProjectFile(text) {
  if (isAbsolute(text)) return false;
  return statSync(join(root, text), { throwIfNoEntry: false })?.isFile();
}

function applyEdits(code, edits) {
  let result = "";
  let position = 0;
  for (const { start, end, text } of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < position) continue; // It is inside text that has been replaced.
    result += code.slice(position, start) + text;
    position = end;
  }
  return result + code.slice(position);
}
