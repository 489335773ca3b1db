import type { Readable } from "node:stream";
import { stop } from "../system/process.js";
import { excerpt } from "./text.js";

type Child = Parameters<typeof stop>[0] & { stdio: readonly (Readable | object | null)[] };

/** Reads a log for as long as it comes, and keeps only its end. */
export function keepTail(stream: Readable): () => string {
  let tail = "";
  stream.setEncoding("utf8").on("data", (text: string) => (tail = (tail + text).slice(-32_000)));
  return () => excerpt(tail);
}

/** Ends a child and whatever it started, even what outlived it or holds its pipes open. */
export async function end(child: Child): Promise<void> {
  const stopped = stop(child);
  for (const stream of child.stdio.slice(1, 3)) (stream as Readable | null)?.destroy();
  await stopped;
  try {
    if (child.pid && process.platform !== "win32") process.kill(-child.pid, "SIGKILL");
  } catch {
    // Nothing was left of its process group.
  }
}
