import type { Site } from "./sites.js";
import type { Style } from "./style.js";

export const importLine = (name: string, from: string, { quote }: Style): string =>
  `import { ${name} } from ${quote}${from}${quote}`;

/**
 * Adds the import of `register` and one call of it, by insertion alone. Where the new server has no
 * name, as in `return new McpServer(…)`, the call goes around it: `register` returns its argument.
 */
export function splice(site: Site, register: string, from: string, style: Style): string {
  const { source, construction, naming } = site;
  const { text } = source;

  function after(start: number, end: number, statement: string): [number, string] {
    const closed = text[end - 1] === ";";
    const rest = /^(?:[ \t]|\/\*(?:(?!\*\/).)*\*\/)*(?:\/\/.*)?(?=\r?\n|$)/.exec(text.slice(end));
    // More code follows on this line, perhaps the `connect` that must come after the call.
    if (!rest) return [end, `${closed ? "" : ";"} ${statement};`];
    const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", start) + 1))![0];
    // It ends as its neighbour does: the next line may begin with a bracket and rely on that.
    return [end + rest[0].length, style.eol + indent + statement + (closed ? ";" : "")];
  }

  // Compiled to CommonJS, an import below the call would not have run yet.
  const anchor =
    source.imports.findLast((node) => node.end! < construction.start!) ?? source.imports[0]!;
  const insertions = [after(anchor.start!, anchor.end!, importLine(register, from, style))];
  if (naming) {
    const { start, end } = naming.statement;
    insertions.push(after(start!, end!, `${register}(${naming.name})`));
  } else {
    insertions.push([construction.start!, `${register}(`], [construction.end!, ")"]);
  }
  return insertions
    .sort(([a], [b]) => b - a)
    .reduce((edited, [at, added]) => edited.slice(0, at) + added + edited.slice(at), text);
}
