// Where a contender's main thread spends its time.
import { basename } from "node:path";
import { load } from "./measure.js";

const SHOWN = 40;

/** Loads the server under V8's profiler, and gives the functions with the most time of their own. */
export async function profile(server, workload, seconds) {
  await server.ask("startProfile");
  await load(server, workload, { seconds });
  const { nodes } = (await server.ask("stopProfile")).profile;
  const hits = new Map();
  for (const { callFrame, hitCount } of nodes) {
    if (callFrame.functionName === "(idle)") continue;
    const name = `${callFrame.functionName || "(anonymous)"} ${basename(callFrame.url)}:${callFrame.lineNumber + 1}`;
    hits.set(name, (hits.get(name) ?? 0) + hitCount);
  }
  const total = [...hits.values()].reduce((sum, count) => sum + count, 0);
  return [...hits]
    .sort((a, b) => b[1] - a[1])
    .slice(0, SHOWN)
    .map(([name, count]) => `${((100 * count) / total).toFixed(1).padStart(5)}%  ${name}`)
    .join("\n");
}
