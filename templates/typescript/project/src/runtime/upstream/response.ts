import { audio, image, reply, type Reply } from "../api/content.js";

/** In base64, this is just under what one result may hold. */
const MAX_BYTES = 3_500_000;
const SHOWN_HEADERS = ["Location", "Link", "Retry-After"];

export interface Answer {
  status: number;
  headers: Headers;
  bytes: Buffer;
  /** False if there was more than MAX_BYTES. */
  complete: boolean;
}

export async function readAnswer({ status, headers, body }: Response): Promise<Answer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    if ((size += chunk.length) > MAX_BYTES) break;
  }
  return { status, headers, bytes: Buffer.concat(chunks), complete: size <= MAX_BYTES };
}

/** The headers that say where to go next, or when. */
export function headerLines({ headers }: Answer): string[] {
  return SHOWN_HEADERS.filter((name) => headers.has(name)).map(
    (name) => `${name}: ${headers.get(name)}`,
  );
}

/** The body as it came, not parsed: JSON.parse would round large ids. Undefined if not text. */
export function textOf({ headers, bytes }: Answer): string | undefined {
  if (bytes.subarray(0, 1024).includes(0) || headers.get("Content-Type") === "application/pdf")
    return undefined;
  const latin1 = /charset="?(iso-8859-1|windows-1252)/i.test(headers.get("Content-Type") ?? "");
  return new TextDecoder(latin1 ? "latin1" : "utf-8").decode(bytes);
}

/** Its errors are no ToolErrors: the request has succeeded, so a write must not run again. */
export function toJson(answer: Answer, hide: (text: string) => string): unknown {
  if (!answer.complete) throw new Error(`The API's response has over ${MAX_BYTES} bytes.`);
  return answer.bytes.length === 0 ? undefined : JSON.parse(hide(textOf(answer) ?? ""));
}

export function toReply(answer: Answer, hide: (text: string) => string): Reply<undefined> {
  const { status, headers, bytes, complete } = answer;
  const type = (headers.get("Content-Type") ?? "").split(";")[0]!.trim().toLowerCase();
  const notes = headerLines(answer).map((line) => hide(line).slice(0, 1000));
  const withNotes = (block: Reply<undefined>["content"][number]) =>
    reply({
      content: notes.length > 0 ? [block, { type: "text", text: notes.join("\n") }] : [block],
    });
  const say = (text: string) => withNotes({ type: "text", text });

  if (bytes.length === 0) return say(`The API answered ${status}, with no content.`);
  const media = /^image\/(png|jpeg|gif|webp)$/.test(type)
    ? image
    : type.startsWith("audio/") && audio;
  if (media && complete) return withNotes(media(bytes, type));

  const text = media ? undefined : textOf(answer);
  if (text === undefined) {
    const size = `${complete ? bytes.length : `over ${MAX_BYTES}`} bytes`;
    return say(
      `The API answered ${status} with ${size} of ${type || "binary data"}, which cannot be shown.`,
    );
  }
  const whole = hide(text);
  const limit = Math.floor(0.9 * (Number(process.env.MCP_MAX_RESULT_CHARS) || 40_000));
  if (whole.length > limit) {
    notes.push(
      `The response was cut: this is the first ${limit} of ${complete ? "" : "over "}${whole.length} characters. To read more, use a filter, a lower limit or the next page. Do not repeat a change to see its response.`,
    );
  }
  return say(whole.slice(0, limit).replace(/[\ud800-\udbff]$/, ""));
}
