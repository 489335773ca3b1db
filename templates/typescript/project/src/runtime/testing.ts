import { Client, type ElicitRequest, type ElicitResult } from "@modelcontextprotocol/client";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Services } from "../services.js";
import type { Auth } from "./api/context.js";
import { createApp, type Definitions } from "./app.js";
import { localCaller } from "./call/call.js";
import { createLogger } from "./log.js";
import { definitions } from "./project.js";
import { createServer } from "./server.js";
import { readSettings, settings } from "./settings.js";
import { memoryStore } from "./store/memory.js";
import type { Store } from "./store/store.js";

export const eras = ["modern", "legacy"] as const;

export interface TestOptions extends Partial<Definitions> {
  era?: (typeof eras)[number];
  user?: string;
  /** What the user's token says. Without it, the user holds every scope. */
  auth?: Partial<Auth>;
  /** Fakes. Your createServices is never called. */
  services?: Partial<Services>;
  /** Plays the user when a tool asks for confirmation. Without it, the client cannot ask. */
  answer?(request: ElicitRequest["params"]): ElicitResult | Promise<ElicitResult>;
  /** Another test client's `store`, to share it. */
  store?: object;
  /** Runtime settings, such as MCP_RATE_LIMIT. Neither .env nor the environment is read. */
  env?: Record<string, string>;
}

export interface TestClient extends Client {
  store: object;
  /** Gives a tool's structured result, or else its text. A tool error is thrown. */
  call<Result = any>(name: string, args?: Record<string, unknown>): Promise<Result>;
}

/** A real MCP client, connected in memory to a server of its own with the project's tools. */
export async function testClient(options: TestOptions = {}): Promise<TestClient> {
  const { era = "modern", user, auth, answer, store = memoryStore() } = options;
  const defaults = { MCP_STORE_URL: "memory:", MCP_STORE_NAMESPACE: "test", LOG_LEVEL: "error" };
  const [parsed] = readSettings([settings], options.env ?? {}, defaults);
  const app = createApp({
    tools: options.tools ?? definitions.tools,
    resources: options.resources ?? definitions.resources,
    prompts: options.prompts ?? definitions.prompts,
    info: { name: "test", version: "0.0.0" },
    settings: parsed,
    log: createLogger(parsed.LOG_LEVEL),
    store: store as Store,
    services: (options.services ?? {}) as Services,
  });
  const [near, far] = InMemoryTransport.createLinkedPair();
  const caller = localCaller(!auth, user);
  caller.auth = { ...caller.auth, ...auth };
  serveStdio(() => createServer(app, caller), { transport: far });

  const client = new Client(app.info, {
    capabilities: answer ? { elicitation: { form: {} } } : {},
    versionNegotiation: { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" },
  });
  if (answer) client.setRequestHandler("elicitation/create", (request) => answer(request.params));
  await client.connect(near);

  async function call<Result>(name: string, args: Record<string, unknown> = {}): Promise<Result> {
    const { content, structuredContent, isError } = await client.callTool({
      name,
      arguments: args,
    });
    const text = content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
    if (isError) throw new Error(text);
    return (structuredContent ?? text) as Result;
  }
  return Object.assign(client, { store, call });
}
