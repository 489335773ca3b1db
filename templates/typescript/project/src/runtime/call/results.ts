import {
  specTypeSchemas,
  type CallToolResult,
  type ContentBlock,
} from "@modelcontextprotocol/server";
import { Reply } from "../api/content.js";
import type { ToolDefinition } from "../api/tool.js";
import { Refusal } from "../errors.js";
import { clip } from "../limits.js";
import type { Settings } from "../settings.js";

/** Base64 of images, audio and files in one result. */
const MAX_MEDIA_CHARS = 5_000_000;
const MAX_DEPTH = 200;

/**
 * What can drive a terminal or hide text from the reader: controls other than tab and line ends,
 * direction overrides, zero-width characters and tags. Joiners stay, as emoji and Persian need them.
 */
const INVISIBLE =
  // oxlint-disable-next-line no-control-regex
  /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]|\r(?!\n)/gu;

/** Whole CSI and OSC sequences. Node's stripVTControlCharacters can take quadratic time. */
// oxlint-disable-next-line no-control-regex
const ESCAPES = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g;

export function cleanText(text: string): string {
  return text.search(INVISIBLE) < 0 ? text : text.replace(ESCAPES, "").replace(INVISIBLE, "");
}

/** JSON with invisible characters spelled out: harmless to read, and still the same value. */
export function toJsonText(value: unknown): string {
  const spell = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  try {
    checkDepth(value, 0);
    return JSON.stringify(value).replace(INVISIBLE, (found) => found.replace(/[^]/g, spell));
  } catch (error) {
    const cause = error instanceof TypeError ? "a BigInt or a function" : "a cycle or deep nesting";
    const message = `The result cannot be sent as JSON: it holds ${cause}. The server's author must return plain data.`;
    throw new Refusal("bad_result", message);
  }
}

function checkDepth(value: unknown, depth: number): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_DEPTH) throw new RangeError("too deep");
  for (const child of Object.values(value)) checkDepth(child, depth + 1);
}

/** Checks a block that the author made, since the SDK would show the client why it is wrong. */
export function cleanBlock(given: ContentBlock): ContentBlock {
  const checked = specTypeSchemas.ContentBlock["~standard"].validate(given);
  if (checked.issues) throw new TypeError(`Not a content block: ${JSON.stringify(checked.issues)}`);
  const block = JSON.parse(toJsonText(checked.value)) as ContentBlock;
  if (block.type === "text") block.text = cleanText(block.text);
  if (block.type === "resource" && "text" in block.resource) {
    block.resource.text = cleanText(block.resource.text);
  }
  return block;
}

export function checkSize(blocks: ContentBlock[], settings: Settings): void {
  let text = 0;
  let media = 0;
  for (const block of blocks) {
    const part = block.type === "resource" ? block.resource : block;
    if ("text" in part) text += part.text.length;
    else if ("data" in part) media += part.data.length;
    else if ("blob" in part) media += part.blob.length;
    else text += JSON.stringify(part).length;
  }
  const [size, limit] =
    media > MAX_MEDIA_CHARS ? [media, MAX_MEDIA_CHARS] : [text, settings.MCP_MAX_RESULT_CHARS];
  if (size <= limit) return;
  const message = `The result has ${size} characters, and clients accept ${limit}. Ask for less: a lower limit, a narrower filter, or one page at a time.`;
  throw new Refusal("too_large", message);
}

/** A result that has been through `toResult` before: a job's, from the store. */
export class Finished {
  constructor(readonly result: CallToolResult) {}
}

/** Turns what a tool returned into what its client gets. */
export async function toResult(
  { output, longRunning }: ToolDefinition,
  returned: unknown,
  settings: Settings,
): Promise<CallToolResult> {
  if (returned instanceof Finished) return returned.result;
  const given = returned instanceof Reply ? returned : new Reply(returned, []);
  let value: unknown = output ? await output.parseAsync(given.output) : given.output;
  if (longRunning) value = { status: "completed", result: value };

  const content = given.content.map(cleanBlock);
  if (value !== undefined || content.length === 0) {
    const plain = value === undefined ? "Done." : typeof value === "string" && cleanText(value);
    content.unshift({ type: "text", text: plain === false ? toJsonText(value) : plain });
  }
  checkSize(content, settings);
  return output || longRunning ? { content, structuredContent: value } : { content };
}

export function errorResult({ message, retryAfterSeconds }: Refusal): CallToolResult {
  return {
    isError: true,
    content: [{ type: "text", text: cleanText(clip(message)) }],
    ...(retryAfterSeconds && { _meta: { "retry/afterSeconds": retryAfterSeconds } }),
  };
}
