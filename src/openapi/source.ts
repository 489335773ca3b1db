import { createReadStream } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { CORE_SCHEMA, load, mergeTag, YAMLException } from "js-yaml";
import { stripComments } from "jsonc-parser";
import { UsageError } from "../core/errors.js";
import { isInside } from "../system/files.js";
import { interruption } from "../system/interrupt.js";

const MAX_BYTES = 64 * 1024 * 1024;
const MAX_FILES = 5000;
export const MAX_DEPTH = 300;
/** The keys that all the `<<` merges of one file may copy. */
const MAX_MERGED_KEYS = 1_000_000;
const MAX_REDIRECTS = 5;
const FETCH_SECONDS = 60;

export function toUrl(fileOrUrl: string): URL {
  if (!/^(https?|file):\/\//i.test(fileOrUrl)) return pathToFileURL(fileOrUrl);
  if (URL.canParse(fileOrUrl)) return new URL(fileOrUrl);
  throw new UsageError(`${fileOrUrl} is not a valid URL.`);
}

/** For messages. A URL's query is left out, because it often holds a token. */
export function label(url: URL): string {
  try {
    const path = fileURLToPath(url);
    return relative(".", path).startsWith("..") ? path : relative(".", path) || ".";
  } catch {
    return `${url.protocol}//${url.host}${url.pathname}`;
  }
}

/** Reads a document and the files it refers to, within one budget and the places allowed. */
export class Sources {
  private bytes = 0;
  private files = 0;
  private readonly deadline = AbortSignal.timeout(FETCH_SECONDS * 1000);
  private readonly allowed: URL[];

  constructor(allowed: string[]) {
    this.allowed = allowed.map(toUrl);
  }

  /** The user named this one, so it may be anywhere. Its folder or host becomes allowed. */
  async root(start: URL): Promise<{ url: URL; value: unknown }> {
    const { url, content } = await this.read(start, async () => {});
    const isFile = url.protocol === "file:";
    this.allowed.push(isFile ? pathToFileURL(dirname(fileURLToPath(url))) : new URL(url.origin));
    return { url, value: parse(content) };
  }

  async referenced(url: URL): Promise<unknown> {
    return parse((await this.read(url, (next) => this.permit(next))).content);
  }

  private async permit(url: URL): Promise<void> {
    for (const place of this.allowed) if (await contains(place, url)) return;
    throw new Error(
      url.protocol === "file:"
        ? "it is outside the document's folder; allow its folder with --allow-ref FOLDER"
        : `it is on another host; allow that with --allow-ref ${url.protocol}//${url.host}`,
    );
  }

  private async read(start: URL, permit: (url: URL) => Promise<void>) {
    if (++this.files > MAX_FILES) throw new Error(`the document has over ${MAX_FILES} files`);
    if (start.username || start.password) {
      throw new Error("a URL with a password is not fetched; download the document first");
    }
    await permit(start);
    if (start.protocol === "file:") {
      return { url: start, content: await this.collect(createReadStream(start)) };
    }
    const signal = AbortSignal.any([this.deadline, interruption]);
    for (let url = start, hop = 0; ; hop++) {
      const response = await fetch(url, { redirect: "manual", signal });
      if (response.ok) return { url, content: await this.collect(response.body ?? []) };
      await response.body?.cancel();
      const location = response.status < 400 && response.headers.get("location");
      if (!location) throw new Error(`the server answered ${response.status}`);
      if (hop === MAX_REDIRECTS) throw new Error("it redirects too often");
      url = new URL(location, url);
      await permit(url);
    }
  }

  private async collect(stream: AsyncIterable<Uint8Array> | never[]): Promise<string> {
    const chunks: Uint8Array[] = [];
    for await (const chunk of stream) {
      this.bytes += chunk.length;
      if (this.bytes > MAX_BYTES) throw new Error("the document is larger than 64 MB");
      chunks.push(chunk);
    }
    try {
      return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
    } catch {
      throw new Error("it is not UTF-8 text; save it as UTF-8");
    }
  }
}

async function contains(place: URL, url: URL): Promise<boolean> {
  if (place.protocol !== url.protocol || place.host !== url.host) return false;
  if (url.protocol !== "file:") {
    return `${url.pathname}/`.startsWith(place.pathname.replace(/\/?$/, "/"));
  }
  // Real paths, or a link inside the folder would lead out of it.
  const real = (file: URL) => realpath(file).catch(() => fileURLToPath(file));
  return isInside(await real(place), await real(url));
}

/** JSON is read as YAML too: unlike JSON.parse, that gives lines and refuses duplicate keys. */
function parse(content: string): unknown {
  if (/^\s*</.test(content)) throw new Error("it is HTML or XML; give the JSON or YAML file");
  const isJson = /^\s*(\{\s*["/]|\/[/*])/.test(content);
  try {
    return load(isJson ? stripComments(content, " ") : content, {
      schema: CORE_SCHEMA.withTags(mergeTag),
      maxDepth: MAX_DEPTH,
      maxTotalMergeKeys: MAX_MERGED_KEYS,
    });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const { mark, reason } = error;
    if (reason.includes("maxTotalMergeKeys")) {
      throw new Error(`its << merges copy over ${MAX_MERGED_KEYS} keys; use $ref instead`);
    }
    if (reason.includes("maxDepth")) throw new Error(`it is nested over ${MAX_DEPTH} levels deep`);
    if (!mark) throw new Error(reason);
    const near = content.slice(mark.position - Math.min(mark.column, 20), mark.position + 20);
    // Spelled out, a tab or a no-break space can be seen.
    const shown = near
      .replace(/[\r\n].*/s, "")
      .replace(
        /[^\S ]|\p{C}/gu,
        (space) => `\\u${space.charCodeAt(0).toString(16).padStart(4, "0")}`,
      );
    throw new Error(`line ${mark.line + 1}, column ${mark.column + 1}: ${reason}, near "${shown}"`);
  }
}

export function cause(error: unknown): string {
  const { code, message, cause } = error as NodeJS.ErrnoException;
  if (code === "ENOENT") return "there is no such file";
  if (code === "EISDIR") return "it is a folder, not a file";
  return cause instanceof Error ? `${message} (${cause.message})` : message;
}
