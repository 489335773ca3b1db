// A description is CommonMark, which may hold HTML. Only that HTML is rewritten, so that Markdown
// and placeholders such as <owner> stay as they are.
import { decodeHTMLStrict } from "entities/decode";
import { text } from "./json.js";

/** No description is kept this long. */
const MAX_CHARS = 20_000;

const CODE = /(```[^]*?```|`[^`\n]+`)/;
const TAG = /<(\/?)([a-z][a-z\d]*)((?:\s[^<>]*)?)\/?>/gi;
const HREF = /\bhref\s*=\s*["']?(https?:[^\s"']+)/i;

/** What stands for each element's opening and closing tag. */
const REPLACEMENTS = new Map(
  (
    [
      ["p div h1 h2 h3 h4 h5 h6 ul ol dl table blockquote details summary hr", "\n\n", "\n\n"],
      ["a b strong i em u span small font thead tbody abbr img", "", ""],
      ["code tt kbd", "`", "`"],
      ["pre", "\n", "\n"],
      ["br tr dt", "\n", ""],
      ["li", "\n- ", ""],
      ["td th dd", " | ", ""],
      ["sup", "^", ""],
    ] as const
  ).flatMap(([names, ...marks]) => names.split(" ").map((name) => [name, marks] as const)),
);
/** These need no closing tag. Any other without one is a mention, as in "allows <b>". */
const STANDS_ALONE = /^(p|br|hr|li)$/;

/** A description with its HTML as plain text or Markdown. */
export function readable(description: unknown): string | undefined {
  const whole = text(description)?.slice(0, MAX_CHARS);
  if (whole === undefined || !/[<&]/.test(whole)) return whole;
  const closed = new Set(
    [...whole.matchAll(TAG)].flatMap(([, slash, name]) => (slash ? name!.toLowerCase() : [])),
  );
  let link: string | undefined;
  let isHtml = false;

  function replacement(tag: string, slash: string, written: string, attributes: string): string {
    const name = written.toLowerCase();
    const marks = REPLACEMENTS.get(name);
    const isElement = closed.has(name) || STANDS_ALONE.test(name) || attributes.includes("=");
    if (!marks || !isElement) return tag;
    isHtml = true;
    if (name !== "a") return marks[slash ? 1 : 0];
    // A relative link leads nowhere from a tool's description.
    if (!slash) link = HREF.exec(attributes)?.[1];
    return link === undefined ? "" : slash ? `](${link})` : "[";
  }

  const plain = whole
    .split(CODE)
    .map((part, index) => (index % 2 ? part : decodeHTMLStrict(part.replace(TAG, replacement))))
    .join("");
  return isHtml ? withoutBlankRuns(plain) : plain;
}

const withoutBlankRuns = (plain: string): string =>
  plain
    .split(/\r?\n/)
    .map((line) => line.trimEnd())
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/\n\n(?=- )/g, "\n");
