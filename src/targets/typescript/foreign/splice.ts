import { lineEndOf } from "../../../core/text.js";
import type { Edit, Site, Span } from "./sites.js";
import type { Style } from "./style.js";

export const importLine = (names: string[], from: string, { quote }: Style): string =>
  `import { ${names.join(", ")} } from ${quote}${from}${quote}`;

type Insertion = [at: number, text: string];

/** Adds an import, and for each site of this file a call of `callee(site)`, by insertion alone. */
export function splice(
  text: string,
  sites: Site[],
  callee: (site: Site) => string,
  from: string,
  style: Style,
): string {
  const eol = lineEndOf(text);
  const indentAt = (at: number) => /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", at) + 1))![0];
  /** Where the line ends, if only comments follow `at`. */
  function lineEnd(at: number): number | undefined {
    const rest = /^(?:[ \t]|\/\*(?:(?!\*\/).)*\*\/)*(?:\/\/.*)?(?=\r?\n|$)/.exec(text.slice(at));
    return rest ? at + rest[0].length : undefined;
  }

  function after({ start, end }: Span, statement: string): Insertion {
    const closed = text[end - 1] === ";";
    const at = lineEnd(end);
    // More code follows on this line, perhaps the `connect` that must come after the call.
    if (!at) return [end, `${closed ? "" : ";"} ${statement};`];
    // It ends as its neighbour does: the next line may begin with a bracket and rely on that.
    return [at, eol + indentAt(start) + statement + (closed ? ";" : "")];
  }

  function inside({ start }: Span, statement: string): Insertion {
    const at = lineEnd(start + 1);
    if (!at) return [start + 1, ` ${statement};`];
    const continues = /^\s*[([`]/.test(text.slice(at));
    const ending = continues ? ";" : style.semicolon;
    return [at, eol + indentAt(start) + style.indent + statement + ending];
  }

  function call(edit: Edit, name: string): Insertion[] {
    const enclose = (open: string, close: string): Insertion[] => [
      [edit.span.start, open],
      [edit.span.end, close],
    ];
    switch (edit.how) {
      case "after":
        return [after(edit.span, `${name}(${edit.server})`)];
      case "inside":
        return [inside(edit.span, `${name}(${edit.server})`)];
      case "before-value":
        return enclose(`{ ${name}(${edit.server}); return `, "; }");
      case "through":
        return enclose("(mcpServer) => ", `(${name}(mcpServer))`);
      case "around":
        return enclose(`${name}(`, ")");
    }
  }

  const { lastImport, top } = sites[0]!;
  const line = importLine([...new Set(sites.map(callee))], from, style);
  const insertions: Insertion[] = [
    lastImport ? after(lastImport, line) : [top, `${line};${eol}`],
    ...sites.flatMap((site) => call(site.edit!, callee(site))),
  ];
  insertions.sort(([a], [b]) => a - b);
  const pieces = insertions.map(
    ([at, added], index) => text.slice(insertions[index - 1]?.[0] ?? 0, at) + added,
  );
  return pieces.join("") + text.slice(insertions.at(-1)![0]);
}
