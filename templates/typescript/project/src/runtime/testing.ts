import { Client, type ElicitRequest, type ElicitResult } from "@modelcontextprotocol/client";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import type { Auth, Logger, Services } from "./api/context.js";
import { defaultsOf } from "./engine/catalogue/server.js";
import { callerOf, LOCAL_USER } from "./engine/client.js";
import type { Definitions } from "./engine/create-engine.js";
import { readSettings } from "./engine/read-settings.js";
import { settings, type Settings } from "./engine/settings.js";
import { CONFIRMATION_FORM } from "./engine/tools/confirm.js";
import type { Feature } from "./hosts/feature.js";
import { createLogger } from "./hosts/log.js";
import { protocolOf } from "./hosts/project.js";
import { serveConnection } from "./mcp/connection.js";
import { project } from "./project.js";
import { canonicalJson } from "./store/ids.js";
import { memoryStore } from "./store/memory.js";
import type { OpenStore, Store } from "./store/store.js";

export const eras = ["modern", "legacy"] as const;

export interface TestOptions extends Partial<Definitions> {
  era?: (typeof eras)[number];
  user?: string;
  /** What the user's token says. Without it, the user holds every scope. */
  auth?: Partial<Auth>;
  /** Fakes. Your createServices is never called. */
  services?: Partial<Services>;
  /** Plays the user when a tool has a question. Without it, the client cannot ask. */
  answer?(request: ElicitRequest["params"]): ElicitResult | Promise<ElicitResult>;
  /** Another test client's `store`, to share it. */
  store?: object;
  /**
   * Runtime settings, such as MCP_RATE_LIMIT. No file or environment variable is read. For a tool
   * that uses `ctx.db()`, give the MCP_STORE_URL of a database for tests.
   */
  env?: Record<string, string>;
  /** In place of the project's optional features. */
  features?: Feature[];
}

export interface TestClient extends Client {
  store: object;
  /** Gives a tool's output, or else its text, without the runtime's notices. A tool error is thrown. */
  call<Result = any>(name: string, args?: Record<string, unknown>): Promise<Result>;
}

/** A real MCP client, connected in memory to a server of its own with the project's tools. */
export async function testClient(options: TestOptions = {}): Promise<TestClient> {
  const { era = "modern", user = LOCAL_USER, auth, answer } = options;
  const own = project.definitions;
  const { server = own.server, tools = own.tools } = options;
  const { resources = own.resources, prompts = own.prompts } = options;
  const defaults = {
    ...defaultsOf(server),
    MCP_STORE_URL: "memory:",
    MCP_STORE_NAMESPACE: "test",
    LOG_LEVEL: "error",
  };
  const [parsed] = readSettings([settings], options.env ?? {}, defaults);
  const log = createLogger(parsed.LOG_LEVEL, (line) => process.stderr.write(line));
  const store = (options.store as Store | undefined) ?? (await openStore(parsed, log));
  // A longer name would leave less room for tools' names than the real server may have.
  const info = { name: "t", version: "0.0.0" };
  const protocol = protocolOf(
    {
      definitions: { server, tools, resources, prompts },
      features: options.features ?? project.features,
    },
    { info, settings: parsed, log, store, services: (options.services ?? {}) as Services },
  );
  const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair();
  serveConnection(protocol, callerOf(user, auth, !auth), serverEnd);

  const client = new Client(info, {
    capabilities: answer ? { elicitation: { form: {} } } : {},
    versionNegotiation: { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" },
  });
  if (answer) {
    client.setRequestHandler("elicitation/create", async ({ params }) =>
      withBoxTicked(params, await answer(params)),
    );
  }
  if (!options.store && parsed.MCP_STORE_URL !== "memory:") {
    client.onclose = () => void store.close();
  }
  await client.connect(clientEnd);

  async function call<Result>(name: string, args: Record<string, unknown> = {}): Promise<Result> {
    const { content, structuredContent, isError, _meta } = await client.callTool({
      name,
      arguments: args,
    });
    const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
    if (isError) throw new Error(texts.join("\n"));
    if (structuredContent) {
      const { _notice, ...output } = structuredContent as Record<string, unknown>;
      return output as Result;
    }
    const { media, output, longRunning } = protocol.engine.tools.get(name)!.definition;
    if (media && (output || longRunning)) return JSON.parse(texts[0]!) as Result;
    return (_meta?.["idempotency/replay"] ? texts.slice(0, -1) : texts).join("\n") as Result;
  }
  return Object.assign(client, { store, call });
}

async function openStore(given: Settings, log: Logger): Promise<Store> {
  const { MCP_STORE_URL: url, MCP_STORE_NAMESPACE: namespace } = given;
  if (!/^postgres(ql)?:/i.test(url)) return memoryStore();
  // Named at run time, because only a project on PostgreSQL has this file.
  const backend = "./store/postgres/store.js";
  const { open } = (await import(/* @vite-ignore */ backend)) as { open: OpenStore };
  return open({ url, namespace, root: process.cwd(), log });
}

/** To accept a confirmation is to tick its one box, unless the test says otherwise. */
function withBoxTicked(question: ElicitRequest["params"], answer: ElicitResult): ElicitResult {
  const form = "requestedSchema" in question && question.requestedSchema;
  if (answer.action !== "accept" || canonicalJson(form) !== canonicalJson(CONFIRMATION_FORM)) {
    return answer;
  }
  return { ...answer, content: { confirm: true, ...answer.content } };
}
