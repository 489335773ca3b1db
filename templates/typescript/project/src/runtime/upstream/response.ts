import { audio, image, reply, type Reply } from "../api/content.js";
import { type Answer, MAX_BYTES } from "./answer.js";
import { headerLines, linesThatFit } from "./headers.js";
import type { Hide } from "./hide.js";
import { parseJson } from "./json.js";
import { mediaTypeOf, textOf } from "./text.js";

/** Its errors are no ToolErrors: the request has succeeded, so a write must not run again. */
export function toJson(answer: Answer, hide: Hide): unknown {
  if (!answer.complete) throw new Error(`The API's response has over ${MAX_BYTES} bytes.`);
  return answer.bytes.length === 0 ? undefined : parseJson(hide(textOf(answer) ?? ""));
}

type Block = Reply<undefined>["content"][number];

const say = (text: string): Block => ({ type: "text", text });

export function toReply(answer: Answer, hide: Hide, showHeaders?: string[]): Reply<undefined> {
  // The last tenth is for the notes.
  const room = Math.floor(0.9 * (Number(process.env.MCP_MAX_RESULT_CHARS) || 40_000));
  const lines = headerLines(answer.headers, showHeaders).map((line) => hide(line));
  const notes = linesThatFit(lines, room / 2);
  const content = bodyBlocks(answer, hide, room - notes.join("\n").length, notes);
  return reply({ content: notes.length > 0 ? [...content, say(notes.join("\n"))] : content });
}

/** Text is cut at `limit` characters. Adds to `notes` what the model must know about the body. */
function bodyBlocks(answer: Answer, hide: Hide, limit: number, notes: string[]): Block[] {
  const { status, bytes, complete } = answer;
  if (bytes.length === 0) return [say(`The API answered ${status}, with no content.`)];
  const text = textOf(answer);
  if (text === undefined) return fileBlocks(answer, hide);

  // JSON stays text as well: parsed and written again, its large ids would be rounded.
  const whole = hide(text);
  if (whole.includes("\ufffd")) {
    notes.push("Each \ufffd stands for text that the API did not send in a readable encoding.");
  }
  if (whole.length > limit) {
    notes.push(
      `The response was cut: this is the first ${limit} of ${complete ? "" : "over "}${whole.length} characters. To read more, use a filter, a lower limit or the next page. Do not repeat a change to see its response.`,
    );
  }
  return [say(whole.slice(0, limit).replace(/[\ud800-\udbff]$/, ""))];
}

function fileBlocks(answer: Answer, hide: Hide): Block[] {
  const { status, headers, bytes, complete } = answer;
  const mimeType = mediaTypeOf(answer) || "application/octet-stream";
  const answered = `The API answered ${status} with ${complete ? bytes.length : `over ${MAX_BYTES}`} bytes of ${mimeType}`;
  const withheld = (reason: string): Block[] => [
    say(`${answered}. The request succeeded, but the file is not passed on: ${reason}.`),
  ];
  if (!complete) return withheld(`a result holds at most ${MAX_BYTES} bytes`);
  // Cutting a secret out would damage the file.
  const asText = bytes.toString();
  if (hide(asText) !== asText) return withheld("it holds one of this server's credentials");

  if (/^image\/(png|jpeg|gif|webp)$/.test(mimeType)) return [image(bytes, mimeType)];
  if (mimeType.startsWith("audio/")) return [audio(bytes, mimeType)];
  const filename = /filename="?([^";]{1,200})/i.exec(
    hide(headers.get("Content-Disposition") ?? ""),
  );
  const uri = `upstream://response/${encodeURIComponent(filename?.[1] ?? "body")}`;
  return [
    say(`${answered}, attached as a resource.`),
    { type: "resource", resource: { uri, mimeType, blob: bytes.toString("base64") } },
  ];
}
