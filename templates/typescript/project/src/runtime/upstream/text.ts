import type { Answer } from "./answer.js";

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml)$/;
/** These are files even if all their bytes happen to be text. */
const FILE_TYPE = /^(image|audio|video|font)\/(?!svg)|\/pdf$/;

export const mediaTypeOf = ({ headers }: Answer): string =>
  (headers.get("Content-Type") ?? "").split(";")[0]!.trim().toLowerCase();

/** The body as text, or undefined if it is a file. */
export function textOf(answer: Answer): string | undefined {
  const { bytes, complete } = answer;
  const type = mediaTypeOf(answer);
  if (FILE_TYPE.test(type) || bytes.toString("latin1", 0, 5) === "%PDF-") return undefined;

  const decoder = decoderFor(declaredCharset(answer));
  // As a stream, since the body may be cut. Node 20 also reads windows-1252 rightly only so.
  const text = decoder.decode(bytes, { stream: true }) + (complete ? decoder.decode() : "");
  const isFile =
    text.slice(0, 1024).includes("\0") || (text.includes("\ufffd") && !TEXT_TYPE.test(type));
  return isFile ? undefined : text;
}

/** What a byte order mark says, or else the Content-Type, or else the XML or HTML itself. */
function declaredCharset({ headers, bytes }: Answer): string | undefined {
  const start = bytes.toString("latin1", 0, 1024);
  if (start.startsWith("\xef\xbb\xbf")) return "utf-8";
  if (start.startsWith("\xfe\xff")) return "utf-16be";
  if (start.startsWith("\xff\xfe")) return "utf-16le";
  const declared =
    /;\s*charset\s*=\s*["']?([\w.:-]+)/i.exec(headers.get("Content-Type") ?? "") ??
    /^\s*(?=<)[^]*?<(?:\?xml [^>]*encoding|meta [^>]*charset)=["']?([\w.:-]+)/i.exec(start);
  return declared?.[1];
}

function decoderFor(charset = "utf-8"): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(charset);
  } catch {
    // A name that no standard has, such as utf8mb4. Bytes that are not UTF-8 will show as such.
    return new TextDecoder();
  }
}
