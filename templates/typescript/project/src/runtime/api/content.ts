import type { Annotations, ContentBlock } from "@modelcontextprotocol/server";

export class Reply<Output> {
  constructor(
    readonly output: Output,
    readonly content: ContentBlock[],
  ) {}
}

/** A tool's result with content blocks: text, images, audio, embedded resources and links. */
export function reply(parts: { content: ContentBlock[] }): Reply<undefined>;
export function reply<Output>(parts: { output: Output; content: ContentBlock[] }): Reply<Output>;
export function reply(parts: { output?: unknown; content: ContentBlock[] }): Reply<unknown> {
  return new Reply(parts.output, parts.content);
}

export function image(data: Uint8Array, mimeType: string, annotations?: Annotations): ContentBlock {
  return { type: "image", data: Buffer.from(data).toString("base64"), mimeType, annotations };
}

export function audio(data: Uint8Array, mimeType: string, annotations?: Annotations): ContentBlock {
  return { type: "audio", data: Buffer.from(data).toString("base64"), mimeType, annotations };
}
