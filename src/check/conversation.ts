import { Halt, type Observation } from "./findings.js";
import { asObject, type JsonObject } from "../core/json.js";
import { listTools, probeCall, probeMeta, probeUnknownTool, probeVersion } from "./probes.js";
import { type Ask, modernMeta, openings, opens, withoutExtensions } from "./protocol.js";
import { checkLength } from "./rules/tools.js";
import { quote } from "./text.js";
import { type Era, reordering, type Tool, type ToolCall } from "./tool-list.js";
import { probeViews } from "./views.js";
import { describe, type Wire } from "./wire/wire.js";

/** What a server said in one era. */
export interface Conversation {
  era: Era;
  /** Why it could not be opened. */
  refusal?: Observation;
  openSeconds?: number;
  name?: string;
  tools?: Tool[];
  called?: boolean;
  observations: Observation[];
}

export interface Agenda {
  /** Open and list once, and no more. */
  brief?: boolean;
  call?: { tool: ToolCall; seconds: number };
}

async function hold(wire: Wire, said: Conversation, { brief, call }: Agenda): Promise<void> {
  const { era, observations } = said;
  let progressToken = 0;
  // Real clients put a progress token on every call, and Codex on tools/list too.
  const metaWith = (modernOnly = {}): JsonObject => ({
    ...(era === "modern" && { ...modernMeta, ...modernOnly }),
    progressToken: ++progressToken,
  });
  const ask: Ask = (method, params, seconds) =>
    wire.request(method, { _meta: metaWith(), ...params }, seconds);
  const began = performance.now();
  // A stdio server may settle its version on the first good request, and look at it no more.
  const early = era === "modern" && !brief ? [probeVersion(ask), probeMeta(ask)] : [];
  void Promise.allSettled(early);

  const [method, params] = openings[era];
  const reply = await wire.request(method, params);
  if (!opens(era, reply)) {
    const id = reply.status === 401 || reply.status === 403 ? "http-unauthorized" : "not-mcp";
    throw new Halt({ id, seen: `${method} gave ${describe(reply)}` });
  }
  said.openSeconds = (performance.now() - began) / 1000;
  const { serverInfo, _meta, capabilities, instructions } = asObject(reply.result);
  const { name } = asObject(serverInfo ?? asObject(_meta)["io.modelcontextprotocol/serverInfo"]);
  if (typeof name === "string") said.name = name;
  if (era === "legacy") await wire.notify("notifications/initialized");
  const hasTools = Boolean(asObject(capabilities).tools);
  said.tools = hasTools ? await listTools(ask) : [];
  if (brief) return;

  observations.push(...checkLength("The server's instructions", instructions));
  if (hasTools) observations.push(...reordering(said.tools, await listTools(ask)));
  const found = await Promise.all([...early, hasTools ? probeUnknownTool(ask) : []]);
  observations.push(...found.flat(), ...(await probeViews(ask, said.tools)));
  if (!call) return;
  const listed = said.tools.find((tool) => tool.name === call.tool.name);
  if (listed) {
    said.called = true;
    const how = {
      params: { ...call.tool, _meta: metaWith(withoutExtensions) },
      seconds: call.seconds,
    };
    observations.push(...(await probeCall(ask, wire, listed, how)));
  } else {
    observations.push({
      id: "call-failed",
      seen: `The server lists no tool ${quote(call.tool.name)}`,
    });
  }
}

export async function converse(wire: Wire, era: Era, agenda: Agenda): Promise<Conversation> {
  const said: Conversation = { era, observations: [] };
  try {
    await hold(wire, said, agenda);
  } catch (error) {
    if (!(error instanceof Halt)) throw error;
    if (said.openSeconds === undefined) said.refusal = error.observation;
    else said.observations.push(error.observation);
  }
  return said;
}
