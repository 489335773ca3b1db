import { audio, image, reply, type Reply } from "../api/content.js";
import { safeText } from "../engine/text.js";
import { type Answer, MAX_RESPONSE_BYTES } from "./answer.js";
import { fit, type Fitting } from "./fitting/fit.js";
import { headerLines, linesThatFit } from "./headers.js";
import type { Hide } from "./hide.js";
import { parseKeepingDigits } from "./json.js";
import { mediaTypeOf, textOf } from "./text.js";

/** Its errors are no ToolErrors: the request has succeeded, so a write must not run again. */
export function toJson(answer: Answer, hide: Hide): unknown {
  if (!answer.complete) throw new Error(`The API's response has over ${MAX_RESPONSE_BYTES} bytes.`);
  return answer.bytes.length === 0 ? undefined : parseKeepingDigits(hide(textOf(answer) ?? ""));
}

type Block = Reply<undefined>["content"][number];

const say = (text: string): Block => ({ type: "text", text });

/** What shapes a reply, beside the response. */
export interface Showing {
  hide: Hide;
  /** The most characters of text that the tool's result may have. */
  maxChars: number;
  showHeaders?: string[];
  fields?: Fitting["fields"];
}

export function toReply(answer: Answer, showing: Showing): Reply<undefined> {
  const { hide, maxChars, showHeaders, fields } = showing;
  // The rest is for the notes on what is left out.
  const room = Math.floor(Math.max(0.85 * maxChars - 400, maxChars / 4));
  const lines = headerLines(answer.headers, showHeaders).map((line) => hide(line));
  const notes = linesThatFit(lines, Math.floor(0.45 * maxChars));
  const fitting = {
    limit: Math.max(room - notes.join("\n").length, 1),
    listLimit: 0.05 * maxChars,
    complete: answer.complete,
    fields,
  };
  const content = bodyBlocks(answer, hide, fitting, notes);
  return reply({ content: notes.length > 0 ? [...content, say(notes.join("\n"))] : content });
}

/** Adds to `notes` what the model must know about the body. */
function bodyBlocks(answer: Answer, hide: Hide, fitting: Fitting, notes: string[]): Block[] {
  const { status, bytes } = answer;
  if (bytes.length === 0) return [say(`The API answered ${status}, with no content.`)];
  const text = textOf(answer);
  if (text === undefined) return fileBlocks(answer, hide);

  // Control characters are spelled out before it is measured, since that makes it longer.
  const fitted = fit(safeText(hide(text)), fitting);
  if (fitted.text.includes("\ufffd")) {
    notes.push("Each \ufffd stands for text that the API did not send in a readable encoding.");
  }
  notes.push(...fitted.notes);
  return [say(fitted.text)];
}

function fileBlocks(answer: Answer, hide: Hide): Block[] {
  const { status, headers, bytes, complete } = answer;
  const mimeType = mediaTypeOf(answer) || "application/octet-stream";
  const answered = `The API answered ${status} with ${complete ? bytes.length : `over ${MAX_RESPONSE_BYTES}`} bytes of ${mimeType}`;
  const withheld = (reason: string): Block[] => [
    say(`${answered}. The request succeeded, but the file is not passed on: ${reason}.`),
  ];
  if (!complete) return withheld(`a result holds at most ${MAX_RESPONSE_BYTES} bytes`);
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
