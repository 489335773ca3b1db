import type { CallToolResult, ContentBlock, Progress } from "@modelcontextprotocol/client";
import { tryParse } from "../../core/json.js";
import { withoutControls, remark } from "../remark.js";

const bytesOf = (base64: string): string => `${Buffer.byteLength(base64, "base64")} bytes`;

function blockText(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `[link: ${block.uri}]`;
  if (block.type !== "resource") return `[${block.mimeType}, ${bytesOf(block.data)}: use --json]`;
  const { resource } = block;
  return "text" in resource
    ? resource.text
    : `[${resource.uri}, ${bytesOf(resource.blob)}: use --json]`;
}

/** JSON is indented for a reader, unless that would alter it, as it would a very long number. */
function indented(text: string): string {
  const value = tryParse(text);
  return JSON.stringify(value) === text ? JSON.stringify(value, null, 2) : text;
}

/** A pipe gets each text exactly as it came. */
export function resultText({ content, structuredContent }: CallToolResult): string {
  const texts = content.map(blockText);
  if (structuredContent !== undefined && !content.some(({ type }) => type === "text")) {
    texts.unshift(JSON.stringify(structuredContent));
  }
  return (process.stdout.isTTY ? texts.map(indented).map(withoutControls) : texts).join("\n");
}

/** Prints a line for each step. Every look at a job repeats the last one, which is left out. */
export function progressPrinter(): (progress: Progress) => void {
  let last = "";
  return ({ progress, total, message }) => {
    const line = `… ${progress}${total === undefined ? "" : `/${total}`} ${message ?? ""}`.trim();
    if (line !== last) remark((last = line));
  };
}
