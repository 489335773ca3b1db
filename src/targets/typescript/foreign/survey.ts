import { readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UsageError } from "../../../core/errors.js";
import { declaredRange, isOlder, listSources, readManifest } from "./project.js";
import { findSites, type Site } from "./sites.js";
import { parseSource, sdkMajorOf, sdkPackages, type SdkMajor, type Source } from "./source.js";
import { detectStyle, firstMatch } from "./style.js";
import type { Dialect } from "./tool-file.js";

/** What `add-tool` has to know of a project that we did not generate. */
export interface Survey {
  root: string;
  /** Every source file's text, by path. */
  texts: Map<string, string>;
  /** Where an McpServer is built. */
  sites: Site[];
  /** The file that the new one is modelled on. */
  model: Source;
  dialect: Dialect;
  notes: string[];
}

const ownToolHandler =
  /\.setRequestHandler\(\s*((ListTools|CallTool)RequestSchema|["'`]tools\/(list|call)["'`])/;

export function survey(root: string): Survey {
  const texts = new Map(
    listSources(root).map((path) => [path, readFileSync(join(root, path), "utf8")]),
  );
  const sources = [...texts]
    .filter(([, text]) => text.includes("@modelcontextprotocol/"))
    .map(([path, text]) => parseOrRefuse(path, text));
  const built = sources.flatMap(findSites);
  const sites = built.filter((site) => site.className === "McpServer");
  if (built[0] && !sites[0]) throw lowLevelServer(built[0]);

  const model = sites[0]?.source ?? sources.find(sdkOf);
  if (!model) {
    throw new UsageError(
      `${root} is not an MCP server that add-tool can extend: it has no .mcp-gen folder, and no TypeScript file in it imports ${Object.values(sdkPackages).join(" or ")}. Run the command in the server's own package.`,
    );
  }
  const sdk = sites[0] ? sdkMajorOf(sites[0].module)! : sdkOf(model)!;
  if (sdk === 1 && isOlder(root, sdkPackages[1], 1, 13)) {
    throw new UsageError(
      `The new tool needs registerTool, and this project's ${sdkPackages[1]} is too old for it. Update that package to 1.13 or later, and try again.`,
    );
  }

  const all = [model.text, ...texts.values()];
  const ownImport = firstMatch(
    all,
    /^(import (?:z|\* as z|\{ ?z ?\}) from ["']zod(?:\/v[34])?["'])/m,
  );
  const hasZod = Boolean(ownImport ?? declaredRange(readManifest(root), "zod"));
  const usesZod =
    sdk === 1 || (hasZod && !isOlder(root, "zod", 4, 2) && !ownImport?.includes("zod/v3"));
  const dialect = {
    sdk,
    module: sites[0]?.module ?? (sdk === 1 ? `${sdkPackages[1]}/server/mcp.js` : sdkPackages[2]),
    zodImport: usesZod ? (ownImport ?? 'import { z } from "zod"') : undefined,
    style: detectStyle(model, all),
  };
  const notes = usesZod && !hasZod ? ["The tool imports zod: add it to your dependencies."] : [];
  const [handler] = [...texts].find(([, text]) => ownToolHandler.test(text)) ?? [];
  if (handler) {
    notes.push(
      `${handler} sets its own tools/list or tools/call handler. That hides the new tool unless it passes requests on.`,
    );
  }
  return { root, texts, sites, model, dialect, notes };
}

const sdkOf = ({ imports }: Source): SdkMajor | undefined =>
  imports.map(({ source }) => sdkMajorOf(source.value)).find(Boolean);

function parseOrRefuse(path: string, text: string): Source {
  try {
    return parseSource(path, text);
  } catch (error) {
    throw new UsageError(`${path} does not parse: ${messageOf(error)}. Mend it and try again.`);
  }
}

const lowLevelServer = ({ source, line }: Site): UsageError =>
  new UsageError(
    [
      `${source.path}:${line} builds the SDK's low-level Server, which has no registerTool, so nothing was written. Either:`,
      "  - add the tool by hand: its name, description and inputSchema to your tools/list handler, and a branch for it to your tools/call handler; or",
      "  - replace Server with McpServer, move those two handlers to registerTool calls, and run this command again.",
    ].join("\n"),
  );
