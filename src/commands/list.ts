import type { Client } from "@modelcontextprotocol/client";
import { withConnection } from "../call/connect.js";
import { listTools } from "../call/tools.js";
import { interruption } from "../system/interrupt.js";
import { reach, type ServerOptions } from "./reach.js";

const METHOD_NOT_FOUND = -32601;

/** A server may declare resources, and still lack the method that lists their templates. */
async function itemsOf<T>(capability: unknown, fetchAll: () => Promise<T[]>): Promise<T[]> {
  if (!capability) return [];
  return fetchAll().catch((error: { code?: unknown }) => {
    if (error.code === METHOD_NOT_FOUND) return [];
    throw error;
  });
}

async function offerOf(client: Client) {
  const { resources, prompts } = client.getServerCapabilities() ?? {};
  const how = { signal: interruption };
  return {
    server: client.getServerVersion(),
    instructions: client.getInstructions(),
    tools: await listTools(client),
    resources: await itemsOf(
      resources,
      async () => (await client.listResources({}, how)).resources,
    ),
    resourceTemplates: await itemsOf(
      resources,
      async () => (await client.listResourceTemplates({}, how)).resourceTemplates,
    ),
    prompts: await itemsOf(prompts, async () => (await client.listPrompts({}, how)).prompts),
  };
}

export type Offer = Awaited<ReturnType<typeof offerOf>>;

/** All that a server lists, from every page. */
export function list(options: ServerOptions): Promise<Offer> {
  const answerNothing = async () => ({ action: "cancel" as const });
  return reach(options, (address) =>
    withConnection(address, answerNothing, ({ client }) => offerOf(client)),
  );
}
