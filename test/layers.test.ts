// Imports run one way, in the runtime and in the generator, and form no circle, not even of types.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { parse } from "@babel/parser";
import { describe, expect, it } from "vitest";
import { repository } from "./support/cli.js";

/** Each file below `folder`, with what it imports: paths from that folder, or packages' names. */
function importsBelow(folder) {
  const root = join(repository, folder);
  const files = readdirSync(root, { recursive: true }).filter((path) => path.endsWith(".ts"));
  return new Map(
    files.map((path) => {
      const file = path.replaceAll("\\", "/");
      const options = {
        sourceType: "module",
        plugins: ["typescript"],
        createImportExpressions: true,
      };
      const sources = [];
      JSON.stringify(parse(readFileSync(join(root, path), "utf8"), options).program, (_, node) => {
        if (/^(Import|Export)/.test(node?.type) && node.source?.value)
          sources.push(node.source.value);
        if (node?.type === "TSImportType") sources.push(node.argument.value);
        return node;
      });
      const resolve = (source) =>
        source.startsWith(".")
          ? posix.join(posix.dirname(file), source).replace(/\.js$/, ".ts")
          : `npm:${source}`;
      return [file, sources.map(resolve)];
    }),
  );
}

function findCircle(graph) {
  const clear = new Set();
  function visit(file, way) {
    if (way.includes(file)) return [...way.slice(way.indexOf(file)), file];
    if (clear.has(file)) return undefined;
    for (const next of graph.get(file) ?? []) {
      const circle = visit(next, [...way, file]);
      if (circle) return circle;
    }
    clear.add(file);
  }
  return [...graph.keys()].map((file) => visit(file, [])).find(Boolean);
}

const edgesOf = (graph) => [...graph].flatMap(([from, all]) => all.map((to) => [from, to]));
const layerOf = (path) => path.split("/")[0];

describe("the runtime", () => {
  const graph = importsBelow("templates/typescript/project/src/runtime");
  const below = {
    hosts: ["http", "mcp", "engine", "store", "api"],
    http: ["mcp", "engine", "store", "api"],
    mcp: ["engine", "store", "api"],
    engine: ["store", "api"],
    store: ["api"],
    upstream: ["engine", "store", "api"],
    api: [],
  };

  it("has no circle", () => expect(findCircle(graph)).toBeUndefined());

  it("imports downwards, and nothing of the author's outside project.ts", () => {
    const wrong = edgesOf(graph).filter(([from, to]) => {
      if (to.startsWith("npm:") || from === "project.ts") return false;
      if (!from.includes("/")) return to.startsWith("..");
      // Any other folder is an optional feature, which sits above every layer.
      const allowed = below[layerOf(from)] ?? Object.keys(below);
      return ![layerOf(from), ...allowed].includes(layerOf(to));
    });
    expect(wrong).toEqual([]);
  });

  it("keeps the SDK, HTTP and Node out of the engine and the API", () => {
    const foreign = edgesOf(graph).filter(
      ([from, to]) => /^(engine|api)\//.test(from) && /^npm:(?!zod$)/.test(to),
    );
    expect(foreign).toEqual([]);
  });

  it("keeps no state in the engine's module variables, and uses none of Node's globals there", () => {
    for (const file of [...graph.keys()].filter((path) => path.startsWith("engine/"))) {
      const text = readFileSync(
        join(repository, "templates/typescript/project/src/runtime", file),
        "utf8",
      );
      expect(text, file).not.toMatch(
        /^(export )?(let |const \w+(: .*)? = new (?!RegExp))|\b(Buffer|process|NodeJS)\.\w/m,
      );
    }
  });
});

describe("the generator", () => {
  const graph = importsBelow("src");
  /** A folder imports only from those after it. */
  const order = [
    "cli",
    "commands",
    "bundle",
    "call",
    "check",
    "clients",
    "targets",
    "openapi",
    "project",
    "system",
    "core",
  ];

  it("has no circle", () => expect(findCircle(graph)).toBeUndefined());

  it("imports downwards", () => {
    const rank = (path) => order.indexOf(layerOf(path));
    expect([...graph.keys()].filter((path) => rank(path) < 0)).toEqual([]);
    const wrong = edgesOf(graph).filter(([from, to]) => rank(to) >= 0 && rank(to) < rank(from));
    expect(wrong).toEqual([]);
  });

  it("names no language in a command", () => {
    const commands = [...graph.keys()].filter((path) => /^(cli|commands)\//.test(path));
    const textOf = (path) => readFileSync(join(repository, "src", path), "utf8");
    expect(commands.filter((path) => /"(go|typescript)"/.test(textOf(path)))).toEqual([]);
  });

  it("reaches a language only through the registry", () => {
    const languageOf = (path) => /^targets\/(\w+)\//.exec(path)?.[1];
    const wrong = edgesOf(graph).filter(
      ([from, to]) =>
        languageOf(to) && languageOf(to) !== languageOf(from) && from !== "targets/registry.ts",
    );
    expect(wrong).toEqual([]);
  });
});
