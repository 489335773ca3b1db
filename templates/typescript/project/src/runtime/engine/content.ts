// The checks on all content that leaves the server: a tool's, a resource's and a prompt's.
import { z } from "zod";
import type { ContentBlock } from "../api/content.js";
import { NotJson, TooLong, toPlain, type PlainOptions } from "../store/json.js";
import { Refusal } from "./refusal.js";
import { safeText } from "./text.js";

/** Base64 of images, audio and files in one result: 7.5 MB of bytes. */
const MAX_MEDIA_CHARS = 10_000_000;
const ASK_FOR_LESS = "Ask for less: a lower limit, a narrower filter, or one page at a time.";

// Lazy, because most servers never return a block of their own.
const blockSchema = z.lazy(() => {
  const base64 = z.base64();
  const annotations = z.looseObject({
    audience: z.array(z.enum(["user", "assistant"])).optional(),
    priority: z.number().min(0).max(1).optional(),
    lastModified: z.iso.datetime({ offset: true }).optional(),
  });
  const block = z.looseObject({ annotations: annotations.optional() });
  const contents = z.looseObject({ uri: z.string(), mimeType: z.string().optional() });
  return z.discriminatedUnion("type", [
    block.extend({ type: z.literal("text"), text: z.string() }),
    block.extend({ type: z.literal(["image", "audio"]), data: base64, mimeType: z.string() }),
    block.extend({ type: z.literal("resource_link"), uri: z.string(), name: z.string() }),
    block.extend({
      type: z.literal("resource"),
      resource: z.union([contents.extend({ text: z.string() }), contents.extend({ blob: base64 })]),
    }),
  ]);
});

/** A result that the author's code made, and that cannot be sent. */
export class UnsendableResult extends Refusal {
  constructor(
    outcome: "bad_result" | "too_large",
    /** What is wrong, without the advice, which does not suit a change that was carried out. */
    readonly problem: string,
    advice: string,
  ) {
    super(outcome, `${problem} ${advice}`);
  }
}

/** As `toPlain`, but what JSON cannot hold is an error for the client. */
export function plainResult(
  value: unknown,
  options: PlainOptions = {},
  advice: string = ASK_FOR_LESS,
): unknown {
  // Up to this size a result is copied whole, so that `checkSize` can say how large it is.
  const maxChars = Math.max(MAX_MEDIA_CHARS, options.maxChars ?? Infinity);
  try {
    return toPlain(value, { ...options, maxChars });
  } catch (error) {
    if (error instanceof TooLong) {
      const problem = `The result has over ${maxChars} characters, and the limit is ${options.maxChars}.`;
      throw new UnsendableResult("too_large", problem, advice);
    }
    if (!(error instanceof NotJson)) throw error;
    const problem = `The result cannot be sent as JSON: ${error.message}.`;
    throw new UnsendableResult(
      "bad_result",
      problem,
      "The server's author must return plain data.",
    );
  }
}

/** A checked copy of a block that the author made. A resource's own content is not touched. */
export function checkedBlock(given: ContentBlock): ContentBlock {
  const block = blockSchema.parse(plainResult(given)) as ContentBlock;
  if (block.type === "text") block.text = safeText(block.text);
  if (block.type === "resource_link") {
    block.name = safeText(block.name);
    block.title &&= safeText(block.title);
    block.description &&= safeText(block.description);
  }
  return block;
}

export function checkSize(
  blocks: ContentBlock[],
  maxTextChars: number,
  advice: string = ASK_FOR_LESS,
): void {
  let text = 0;
  let media = 0;
  for (const block of blocks) {
    const part = block.type === "resource" ? block.resource : block;
    if ("text" in part) text += part.text.length;
    else if ("data" in part) media += part.data.length;
    else if ("blob" in part) media += part.blob.length;
    else text += JSON.stringify(part).length;
  }
  const maxMedia = Math.max(MAX_MEDIA_CHARS, maxTextChars);
  const [size, limit] = media > maxMedia ? [media, maxMedia] : [text, maxTextChars];
  if (size <= limit) return;
  const problem = `The result has ${size} characters, and the limit is ${limit}.`;
  throw new UnsendableResult("too_large", problem, advice);
}
