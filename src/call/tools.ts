import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolResult, Client, Progress, Tool } from "@modelcontextprotocol/client";
import { asList, asObject, type JsonObject, tryParse } from "../core/json.js";
import { UsageError } from "../core/errors.js";
import { CALL_READ_TOOL, SEARCH_TOOL } from "../core/tool-search.js";
import { interruption } from "../system/interrupt.js";

const JOB_TOOL = "get_job";
/** The SDK's client reports each question as progress, in words that the server never sent. */
const SDK_ROUND = /^Fulfilling input required by '/;
const JOB_PAUSE_MS = 200;
/** The longest that a timer can wait. A call ends at the server's deadline, or with Ctrl-C. */
const NO_DEADLINE_MS = 2 ** 31 - 1;

export async function listTools(client: Client): Promise<Tool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  return (await client.listTools(undefined, { signal: interruption })).tools;
}

/** Tells our tool search from a tool that merely has its name. */
export const hasToolSearch = (tools: Tool[]): boolean =>
  [SEARCH_TOOL, CALL_READ_TOOL].every((name) => tools.some((tool) => tool.name === name));

function outputOf({ structuredContent, content: [first] }: CallToolResult): JsonObject {
  return asObject(structuredContent ?? (first?.type === "text" && tryParse(first.text)));
}

/** A listed tool, or one that tool search finds by its name. */
export async function findTool(
  client: Client,
  listed: Tool[],
  name: string,
  scopeAdvice: string = "",
): Promise<Tool> {
  let candidates = listed;
  if (!listed.some((tool) => tool.name === name) && hasToolSearch(listed)) {
    const search = { name: SEARCH_TOOL, arguments: { query: name } };
    const found = await client.callTool(search, { signal: interruption });
    if (found.isError) throw new Error(`${SEARCH_TOOL} gave ${JSON.stringify(found.content)}`);
    candidates = [...(asList(outputOf(found).tools) as Tool[]), ...listed];
  }
  const tool = candidates.find((candidate) => candidate.name === name);
  if (tool) return tool;
  const names = candidates.map((candidate) => candidate.name);
  const some = names.slice(0, 20).join(", ") + (names.length > 20 ? " and more" : "");
  throw new UsageError(
    `The server has no tool "${name}". It has: ${some || "none"}.\n${scopeAdvice}`.trim(),
  );
}

export interface CallEvents {
  onProgress(progress: Progress): void;
  onJob(id: string): void;
}

/** Calls a tool. If the answer is a job that is still working, it waits for that job's result. */
export async function callToEnd(
  client: Client,
  listed: Tool[],
  { tool, args }: { tool: Tool; args: JsonObject },
  { onProgress, onJob }: CallEvents,
): Promise<{ ok: boolean; result: CallToolResult }> {
  function onprogress(progress: Progress): void {
    if (!SDK_ROUND.test(progress.message ?? "")) onProgress(progress);
  }
  const send = (toolDefinition: Tool, sent: JsonObject): Promise<CallToolResult> =>
    client.callTool(
      { name: toolDefinition.name, arguments: sent },
      { toolDefinition, onprogress, signal: interruption, timeout: NO_DEADLINE_MS },
    );
  const jobTool = listed.find(({ name }) => name === JOB_TOOL);
  let result = await send(tool, args);
  const { job_id, status } = outputOf(result);
  const takesJobId = "job_id" in asObject(jobTool?.inputSchema.properties);
  if (jobTool && takesJobId && typeof job_id === "string" && status === "working") {
    onJob(job_id);
    while (outputOf(result).job_id === job_id && outputOf(result).status === "working") {
      await sleep(JOB_PAUSE_MS, undefined, { signal: interruption });
      result = await send(jobTool, { job_id });
    }
  }
  const last = outputOf(result);
  const wasCancelled = "job_id" in last && last.status === "cancelled";
  return { ok: !result.isError && (!wasCancelled || tool.name === "cancel_job"), result };
}
