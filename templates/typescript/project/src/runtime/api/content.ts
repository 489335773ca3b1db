/** Hints for the client: whom a piece of content is for, and how much it matters. */
export interface Annotations {
  audience?: ("user" | "assistant")[];
  /** From 0 to 1. */
  priority?: number;
  /** An ISO 8601 time. */
  lastModified?: string;
}

export interface Icon {
  src: string;
  mimeType?: string;
  sizes?: string[];
  theme?: "light" | "dark";
}

/** The protocol's free-form `_meta` field. */
export type Meta = Record<string, unknown>;

interface Annotated {
  annotations?: Annotations;
  _meta?: Meta;
}

export type ResourceContents = { uri: string; mimeType?: string; _meta?: Meta } & (
  | { text: string }
  | { blob: string }
);

/** A resource as a list or a link shows it. */
export interface ListedResource extends Annotated {
  uri: string;
  name: string;
  title?: string;
  description?: string;
  mimeType?: string;
  size?: number;
  icons?: Icon[];
}

export type TextBlock = Annotated & { type: "text"; text: string };
export type LinkBlock = ListedResource & { type: "resource_link" };
export type MediaBlock =
  | (Annotated & { type: "image"; data: string; mimeType: string })
  | (Annotated & { type: "audio"; data: string; mimeType: string })
  | (Annotated & { type: "resource"; resource: ResourceContents });

export type ContentBlock = TextBlock | LinkBlock | MediaBlock;

/** What a client gets from a tool. */
export interface ToolResult {
  content: ContentBlock[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
  _meta?: Meta;
}

// The compiler shows this text to an author whose tool needs `media: true`.
type HasMedia = "Add `media: true` to a tool that returns images, audio or files beside its output";
export type NoMedia = "text and links";

export class Reply<Output, Media = any> {
  /** Only a type: whether `content` may hold images, audio or files. */
  declare readonly _media?: Media;

  constructor(
    readonly output: Output,
    readonly content: ContentBlock[],
    readonly _meta?: Meta,
  ) {}
}

/** Any value. As a constraint it stops a returned "open" from widening to string. */
type Anything = "" | 0 | boolean | null | undefined | {} | Anything[] | { [key: string]: Anything };

/** A tool's result with content blocks (text, images, audio, files and links) or `_meta`. */
export function reply<
  Output extends Anything = undefined,
  Block extends ContentBlock = never,
>(parts: {
  output?: Output;
  content?: Block[];
  _meta?: Meta;
}): Reply<Output, Block extends MediaBlock ? HasMedia : NoMedia> {
  return new Reply(parts.output as Output, parts.content ?? [], parts._meta);
}

export function image(data: Uint8Array, mimeType: string, annotations?: Annotations): MediaBlock {
  return { type: "image", data: Buffer.from(data).toString("base64"), mimeType, annotations };
}

export function audio(data: Uint8Array, mimeType: string, annotations?: Annotations): MediaBlock {
  return { type: "audio", data: Buffer.from(data).toString("base64"), mimeType, annotations };
}

/** The contents of a resource that is bytes. */
export function blob(uri: string, data: Uint8Array, mimeType?: string): ResourceContents {
  const encoded = Buffer.from(data).toString("base64");
  return { uri, mimeType: mimeType ?? "application/octet-stream", blob: encoded };
}
