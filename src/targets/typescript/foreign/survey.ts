import { readFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../../core/errors.js";
import { isFastMcp } from "./bindings.js";
import { type Dialect, dialectOf, type Framework } from "./dialect.js";
import { type Listing, listProject, readEach } from "./files.js";
import { parseOrRefuse, scan, serverFiles, serverPackages } from "./scan.js";
import { placesOf, type Site } from "./sites.js";
import { sdkMajorOf, sdkPackages } from "./source.js";
import { addClues, detectStyle } from "./style.js";
import type { ToolNames } from "./tool-names.js";

/** What `add-tool` has to know of a project that we did not generate. */
export interface Survey {
  root: string;
  /** Every source file. */
  paths: string[];
  /** The places that are to get the tool. */
  sites: Site[];
  /** The file that the new one is modelled on. */
  model: string;
  tools: ToolNames[];
  dialect: Dialect;
  notes: string[];
}

const sideFolder =
  /^(?!src\/)(.*\/)?(examples?|demos?|samples?|scripts|docs|bench(marks?)?|evals?)\//;
const ofKind = (sites: Site[], ...kinds: Site["kind"][]): Site[] =>
  sites.filter(({ kind }) => kinds.includes(kind));
const serversOf = (sites: Site[]): Site[] =>
  ofKind(sites, "McpServer", "mcp-handler", "FastMCP", "Server");

export function survey(root: string): Survey {
  const listing = listProject(root);
  const found = scan(root, listing.sources);
  const core = found.sites.filter(({ path }) => !sideFolder.test(path));
  if (serversOf(core).length === 0) refuseMonorepo(root, listing);
  const candidates = serversOf(core).length > 0 ? core : found.sites;
  const tools = found.tools.filter(({ path }) => candidates !== core || !sideFolder.test(path));

  const { framework, servers } = chooseServers(root, candidates, tools);
  // A file in src can be imported from anywhere, but may not be able to import from outside.
  const main = servers.find(({ path }) => path.startsWith("src/")) ?? servers[0] ?? found.importer;
  if (!main) throw noServer(root, listing);
  const model = parseOrRefuse(main.path, readFileSync(join(root, main.path), "utf8"));
  const clues = { ...found.clues, ...addClues({}, model.text) };
  const module = main.module!;
  // Without a construction, the import may be of any of the SDK's modules.
  const sdk = servers[0] ? undefined : sdkMajorOf(module);
  const dialect = dialectOf(
    root,
    {
      framework: isFastMcp(module) ? "fastmcp" : framework,
      module: sdk ? sdkPackages[sdk] + (sdk === 1 ? "/server/mcp.js" : "") : module,
      style: detectStyle(root, model, clues),
    },
    clues.zodImport,
  );

  // One file cannot serve both major versions of the SDK.
  const served = servers.filter(
    (site) => (sdkMajorOf(site.module!) ?? dialect.sdk) === dialect.sdk,
  );
  const handlers = ofKind(candidates, "list", "call");
  const sites = framework === "handlers" ? handlers : afterPatch(served, candidates);

  const notes = dialect.needsZod ? ["The tool imports zod: add it to your dependencies."] : [];
  const left = [
    ...serversOf(found.sites)
      .filter((site) => !served.includes(site))
      .map((site) => placesOf([site])),
    ...serverFiles(root, listing.scripts),
  ];
  if (left.length > 0) {
    notes.push(
      `These also make a server, which does not get the tool, as it is an example or a script, is JavaScript, or uses another library: ${left.join(", ")}.`,
    );
  }
  if (framework !== "handlers" && handlers[0] && ofKind(candidates, "Server").length === 0) {
    notes.push(
      `${handlers[0].path} sets its own tools/list or tools/call handler. That hides the new tool unless it passes requests on.`,
    );
  }
  return { root, paths: listing.sources, sites, model: main.path, tools, dialect, notes };
}

/** One tool file fits one framework. */
function chooseServers(
  root: string,
  sites: Site[],
  tools: ToolNames[],
): { framework: Framework; servers: Site[] } {
  const fast = ofKind(sites, "FastMCP");
  const high = ofKind(sites, "McpServer", "mcp-handler");
  const low = ofKind(sites, "Server");
  if (fast.length > high.length) return { framework: "fastmcp", servers: fast };
  const hasHandlers = ofKind(sites, "list")[0] && ofKind(sites, "call")[0];
  // Some projects make an McpServer only to set handlers on the Server inside it.
  const registers = () => {
    for (const [, text] of readEach(
      root,
      tools.map(({ path }) => path),
    )) {
      if (/\.(registerTool|tool)\s*[(<]/.test(text)) return true;
    }
    return false;
  };
  if (high[0] ? hasHandlers && !registers() : low[0]) {
    return { framework: "handlers", servers: low[0] ? low : high };
  }
  return { framework: "register", servers: high };
}

/** A project that replaces its server's `addTool` or `registerTool` wants every tool to go through that. */
function afterPatch(servers: Site[], all: Site[]): Site[] {
  const patch = ofKind(all, "patch").findLast(
    ({ path, edit }) => edit && path === servers[0]?.path,
  );
  return patch && servers.length === 1 ? [patch] : servers;
}

function refuseMonorepo(root: string, { packages }: Listing): void {
  const found = serverPackages(root, packages);
  if (found.length === 0) return;
  throw new UsageError(
    [`${root} has no server of its own. Run the command in one of these packages:`, ...found].join(
      "\n  ",
    ),
  );
}

function noServer(root: string, { scripts }: Listing): UsageError {
  const [script] = serverFiles(root, scripts);
  return new UsageError(
    script
      ? `The server in ${script} is JavaScript, and add-tool writes only TypeScript. Nothing was written.`
      : `${root} is not an MCP server that add-tool can extend: it has no .mcp-gen folder, and no TypeScript file in it imports a server from ${Object.values(sdkPackages).join(", ")}, fastmcp or mcp-handler. With another library, add the tool by hand.`,
  );
}
