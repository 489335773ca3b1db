import type { ServerContext } from "@modelcontextprotocol/server";
import type { ToolContext } from "../api/context.js";
import { clip } from "../limits.js";
import { cleanText } from "./results.js";

const INTERVAL_MS = 100;

export interface Progress {
  report: ToolContext["progress"];
  /** Nothing is sent after this, so nothing follows the result. */
  close(): void;
}

/** Progress notifications for one request, if it asked for them. */
export function progressFor(mcp?: ServerContext): Progress | undefined {
  const progressToken = mcp?.mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;

  let highest = -Infinity;
  let waiting: Record<string, unknown> | undefined;
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    timer = waiting && setTimeout(flush, INTERVAL_MS);
    // A client that has gone is noticed through the signal.
    if (waiting)
      mcp?.mcpReq.notify({ method: "notifications/progress", params: waiting }).catch(() => {});
    waiting = undefined;
  }

  return {
    report(done, total, message) {
      if (!Number.isFinite(done) || done <= highest) return;
      highest = done;
      waiting = {
        progressToken,
        progress: done,
        total: Number.isFinite(total) ? total : undefined,
        message: message && cleanText(clip(message)),
      };
      if (!timer) flush();
    },
    close() {
      highest = Infinity;
      clearTimeout(timer);
      mcp = undefined; // a task outlives its request, and must not keep it in memory
    },
  };
}
