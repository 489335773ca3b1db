// The project's go.mod.
import type { Answers } from "../../core/answers.js";
import type { Project } from "../../project/project.js";
import type { Versions } from "../../project/sync.js";

/** The module path that the templates are written with. */
const templateModule = "example.com/server";

/** The modules that only some projects need, directly or not, by the start of their paths. */
const optionalModules: [RegExp, (answers: Answers) => boolean][] = [
  [/^github.com\/go-jose\//, ({ transport }) => transport !== "stdio"],
  [/^(github.com\/(redis|cespare)|go.uber.org)\//, ({ store }) => store === "redis"],
  [/^(github.com\/jackc\/|golang.org\/x\/text)/, ({ store }) => store === "postgres"],
  [
    /^(modernc.org\/|github.com\/(dustin|mattn|ncruces|remyoudompheng|google\/uuid))/,
    ({ store }) => store === "sqlite",
  ],
];

const isNeeded = (line: string, answers: Answers): boolean =>
  optionalModules.every(([start, needs]) => !start.test(line.trim()) || needs(answers));

/** go.mod or go.sum, without the modules that these answers do not need. */
export const withoutUnneeded = (text: string, answers: Answers): string =>
  text.replace(/.*\n/g, (line) => (isNeeded(line, answers) ? line : ""));

/** The go command gives these names a meaning of its own. */
const reserved = /^(go|toolchain|std|cmd|all|tool|work)$/;

export const firstModulePath = ({ module, serverName }: Answers): string =>
  module ?? (reserved.test(serverName) ? `mcp-${serverName}` : serverName);

/** The author may have renamed the module since creation. */
export const modulePath = ({ files, answers }: Project): string =>
  /^\uFEFF?module\s+"?([^\s"]+)/m.exec(files.read("go.mod") ?? "")?.[1] ?? firstModulePath(answers);

export const inModule = (template: string, path: string): string =>
  template.replaceAll(templateModule, path);

const requirement = /^(?:require\s+|\s+)([^\s()]+)\s+(v\S+)(?=\s*(\/\/ indirect)?\s*$)/gm;
const goVersion = /^go (\S+)$/m;

/** Unlike `isNewer`, this reads on after a hyphen, where a pseudo-version has its date. */
const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, "en", { numeric: true }) < 0;

/** Raises versions to ours and adds what is new. `go mod tidy` takes out what is no longer used. */
export async function mergeGoMod(
  _project: Project,
  { yours, ours }: Versions,
): Promise<{ text: string; conflicts: string[] }> {
  const wanted = new Map([...ours.matchAll(requirement)].map(([, path, v]) => [path!, v!]));
  const added = [...ours.matchAll(requirement)]
    .filter(([, path, , indirect]) => !indirect && !yours.split(/\s+/).includes(path!))
    .map(([, path, version]) => `\nrequire ${path} ${version}\n`);
  const raised = yours
    .replace(requirement, (line, path: string, version: string) =>
      isOlder(version, wanted.get(path) ?? version)
        ? line.replace(version, wanted.get(path)!)
        : line,
    )
    .replace(goVersion, (line, version: string) => {
      const [ourLine, ourVersion] = goVersion.exec(ours)!;
      return isOlder(version, ourVersion!) ? ourLine : line;
    });
  return { text: raised + added.join(""), conflicts: [] };
}
