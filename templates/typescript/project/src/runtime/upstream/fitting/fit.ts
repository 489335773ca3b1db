import { jsonOf, parseTree, type Tree } from "./json-tree.js";
import { pathsIn, pick } from "./pick.js";
import { shorten, withoutHalfCharacter } from "./shorten.js";

export interface Fitting {
  /** The characters that the text may have. */
  limit: number;
  /** The characters that each list in a note may have. */
  listLimit: number;
  /** False if the API sent more than was read. */
  complete: boolean;
  /** The tool's `response_fields`, which is empty if the model gave none. Absent if it has none. */
  fields?: string[];
}

export interface Fitted {
  text: string;
  /** What the model must know about what it does not see. */
  notes: string[];
}

const NO_REPEAT = "Do not repeat a change to see its response.";

/** A response's text, with only the wanted fields and within its limit. */
export function fit(text: string, fitting: Fitting): Fitted {
  const { limit, complete, fields = [] } = fitting;
  if (complete && text.length <= limit && fields.length === 0) return { text, notes: [] };
  const tree = parseTree(text, complete);
  return (tree !== undefined && fitJson(tree, fitting)) || fitText(text, fitting);
}

function fitJson(whole: Tree, { limit, listLimit, complete, fields }: Fitting): Fitted | undefined {
  const notes: string[] = [];
  const { tree: picked, unknown } = pick(whole, fields ?? []);
  // If no field is right, all is shown: a change cannot be made again to see its response.
  const isPicked = unknown.length < (fields?.length ?? 0);
  const short = shorten(isPicked ? picked : whole, limit, isPicked || !fields);
  if (!short) return undefined;

  if (unknown.length > 0) notes.push(`The response has no field ${listed(unknown, listLimit)}.`);
  const leftOut = [...short.leftOut, ...(complete ? [] : ["an unread rest of the list"])];
  if (leftOut.length > 0) {
    const advice = adviceFor(short.lacksItems || !complete, fields && (isPicked ? fields : []));
    notes.push(
      `The response was cut to fit. Left out: ${listed(leftOut, listLimit)}. ${advice} ${NO_REPEAT}`,
    );
  }
  const paths = fields && notes.length > 0 ? pathsIn(whole, unknown) : [];
  if (paths.length > 0) notes.push(`Its fields are: ${listed(paths, listLimit)}.`);
  return { text: jsonOf(short.tree), notes };
}

/** Only what can help, lest the model ask again for the same. `picked` is absent if it cannot pick. */
function adviceFor(lacksItems: boolean, picked: string[] | undefined): string {
  const fewer = picked && picked.length > 1 ? "fewer " : "";
  if (lacksItems) {
    const ways = picked ? `${fewer}response_fields, a filter` : "a filter";
    return `The next page does not hold these. To see them, ask again with ${ways} or a smaller page.`;
  }
  if (!picked) return "No more fits in one result.";
  return picked.length === 1
    ? "No more of this field fits in one result, unless you pick a part of it."
    : "To see more of a field, ask for it alone with response_fields.";
}

/** Cuts between lines where it can, since each may be a record, as in CSV or a log. */
function fitText(text: string, { limit, complete }: Fitting): Fitted {
  if (complete && text.length <= limit) {
    return { text, notes: ["The response is not JSON, so response_fields picked nothing."] };
  }
  const lineEnd = text.lastIndexOf("\n", limit - 1) + 1;
  // Half a paragraph of prose is worth its room, but half a line of JSON is not.
  const endsAtLine = lineEnd > limit / 2 || (lineEnd > 0 && /^\{.*\}\r?\n/.test(text));
  const kept = withoutHalfCharacter(text.slice(0, endsAtLine ? lineEnd : limit));
  const note = `The response was cut: this is the first ${kept.length} of ${complete ? "" : "over "}${text.length} characters. To read more, use a filter or a smaller page. ${NO_REPEAT}`;
  return { text: kept, notes: [note] };
}

function listed(names: string[], maxChars: number): string {
  let room = maxChars;
  const shown = names.filter((name) => (room -= name.length + 2) >= 0);
  const more = names.length - shown.length;
  return [...shown, ...(more > 0 ? [`${more} more`] : [])].join(", ");
}
