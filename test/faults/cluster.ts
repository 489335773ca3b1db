// Replicas on one database, and the provider that counts their effects.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { repository, scratch } from "../support/cli.js";
import { startDatabase } from "../support/databases.js";
import { build, generate } from "../support/project.js";
import { startRelay } from "../support/relay.js";
import { addFixtureTools, Replica } from "./replica.js";

/**
 * Builds the shop with the fixture tools in TypeScript, and gives its command line. Each sabotage
 * is a runtime file, its text and a stand-in.
 */
export async function buildServer(kind, ...sabotages) {
  const root = await generate(["--transport", "http", "--store", kind]);
  addFixtureTools(repository, root);
  for (const [file, from, to] of sabotages) {
    const path = join(root, "src/runtime", file);
    const source = readFileSync(path, "utf8");
    if (!source.includes(from)) throw new Error(`${file} no longer holds: ${from}`);
    writeFileSync(path, source.replaceAll(from, to));
  }
  return [process.execPath, await build(root), "http"];
}

/** A payment API that ignores idempotency keys: every request is a new charge with a new receipt. */
async function startProvider() {
  const charges = new Map();
  const provider = { chargesOf: (id) => charges.get(id) ?? [], onCharge: undefined };
  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    const event = await json(request).catch(() => undefined); // Its sender was killed.
    if (!event) return;
    const charge = { ...event, receipt: randomUUID() };
    charges.set(charge.id, [...provider.chargesOf(charge.id), charge]);
    provider.onCharge?.(charge);
    response.end(charge.receipt);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  return Object.assign(provider, { url: `http://127.0.0.1:${server.address().port}`, stop });
}

/** Each of `members` is a replica's `{ command, env }`. */
export async function startCluster(kind, members) {
  const database = await startDatabase(kind);
  const relay = kind === "sqlite" ? undefined : await startRelay(database.url);
  const provider = await startProvider();
  const shared = { MCP_STORE_URL: (relay ?? database).url, PROVIDER_URL: provider.url };
  const replicas = members.map(
    ({ command, env }) => new Replica(command, { HOME: scratch(), ...shared, ...env }),
  );
  async function stop() {
    await Promise.all(replicas.map((replica) => replica.stop()));
    provider.stop();
    relay?.stop();
    await database.stop();
  }
  await Promise.all(replicas.map((replica) => replica.start())).catch(async (error) => {
    await stop();
    throw error;
  });
  return { database, relay, provider, replicas, stop };
}
