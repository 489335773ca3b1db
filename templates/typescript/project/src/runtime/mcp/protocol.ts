import type { McpServer, ServerCapabilities, ServerEventBus } from "@modelcontextprotocol/server";
import { createEngine, type EngineParts } from "../engine/create-engine.js";
import type { Caller } from "../engine/client.js";
import type { Engine } from "../engine/engine.js";
import { completionMethods } from "./completion.js";
import { questionOf, type Era, type Peer } from "./peer.js";
import { promptMethods } from "./prompts.js";
import type { Method } from "./requests.js";
import { resourceMethods } from "./resources.js";
import { toolMethods } from "./tools.js";

/** An engine, with the handler of each protocol method that it serves. Transports take this. */
export interface Protocol {
  engine: Engine;
  methods: Record<string, Method>;
  capabilities: ServerCapabilities;
  subscriptions?: Subscriptions;
}

/** What the feature "subscriptions" gives the transports. */
export interface Subscriptions {
  /** Announced wherever a client can listen, which is everywhere but over legacy HTTP. */
  capabilities: ServerCapabilities;
  /** Sends the caller's news down a connection, until that closes. */
  connect(server: McpServer, caller: Caller, era: Era): void;
  /** Answers a `subscriptions/listen` over HTTP. Undefined if too many streams are open. */
  stream(
    peer: Pick<Peer, "caller" | "headers">,
    serve: (bus: ServerEventBus) => { response: Promise<Response>; close(): Promise<void> },
  ): Promise<Response | undefined>;
  /** Ends every stream. */
  close(): Promise<void>;
}

/** With `listChanged`, clients would hold a stream open for news that never comes. */
const FIXED_LIST = { listChanged: false };

export function createProtocol(parts: Omit<EngineParts, "questionOf">): Protocol {
  const engine = createEngine({ ...parts, questionOf });
  const methods = {
    ...toolMethods(engine),
    ...resourceMethods(engine),
    ...promptMethods(engine),
    ...completionMethods(engine),
  };
  const capabilities = {
    tools: FIXED_LIST,
    ...(methods["resources/list"] && { resources: FIXED_LIST }),
    ...(methods["prompts/list"] && { prompts: FIXED_LIST }),
    ...(methods["completion/complete"] && { completions: {} }),
  };
  return { engine, methods, capabilities };
}
