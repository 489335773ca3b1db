import { fileURLToPath } from "node:url";
import { StartupError } from "../../api/errors.js";
import type { ServerInfo } from "../../engine/engine.js";
import { stackOf } from "../../engine/text.js";
import { memoryStore } from "../../store/memory.js";
import type { OpenStore, Store, StoreOptions } from "../../store/store.js";
import { createLogger, secretMask } from "../log.js";
import type { Host } from "../open.js";
import type { Project } from "../project.js";
import { readText } from "./env-file.js";
import { identityOf } from "./identity.js";

/** What src/index.ts and src/handler.ts say of this project. */
export interface Wiring {
  name: string;
  /** Random, from the project's creation. It tells this project from others of the same name. */
  id?: string;
  /** The project's folder. Nothing depends on the working directory. */
  root: URL;
  project: () => Promise<{ project: Project }>;
  /** By URL scheme. `memory:` is always there. */
  stores: Record<string, () => Promise<{ open: OpenStore }>>;
  /** Settings that neither the environment, .env nor src/server.ts gives. */
  defaults: Record<string, string>;
}

/** How Node, and runtimes like it, provide what a server needs. */
export function nodeHost(
  wiring: Wiring,
  project: Project,
  transport: string,
): Omit<Host<unknown>, "transportSettings"> {
  const projectId = wiring.id;
  return {
    project,
    info: infoOf(wiring),
    env: process.env,
    defaults: wiring.defaults,
    // Always stderr: over stdio, stdout belongs to the protocol.
    createLogger: (level) => createLogger(level, (line) => process.stderr.write(line), process.env),
    openStore: (settings, log) =>
      openStore(wiring.stores, {
        url: settings.MCP_STORE_URL,
        namespace: settings.MCP_STORE_NAMESPACE,
        allowLoss: settings.MCP_STORE_ALLOW_LOSS,
        poolSize: settings.MCP_STORE_POOL_SIZE,
        projectId,
        root: fileURLToPath(wiring.root),
        log,
      }),
    identity: ({ MCP_STORE_URL: storeUrl }) =>
      identityOf({ projectId, transport, storeUrl, settings: project.settings }),
  };
}

export function infoOf({ name, root }: Wiring): ServerInfo {
  const manifest = readText(new URL("package.json", root)) || "{}";
  const { version = "0.0.0", description } = JSON.parse(manifest) as Partial<ServerInfo>;
  return { name, version, description };
}

export function reportFailedStart({ name }: Wiring, error: unknown): void {
  const reason = error instanceof StartupError ? error.message : stackOf(error);
  process.stderr.write(secretMask(process.env)(`${name} cannot start. ${reason}\n`));
}

async function openStore(stores: Wiring["stores"], options: StoreOptions): Promise<Store> {
  const written = /^([a-z]+):/i.exec(options.url)?.[1]?.toLowerCase();
  const scheme = written === "rediss" ? "redis" : written === "postgresql" ? "postgres" : written;
  if (scheme === "memory") return memoryStore();
  if (scheme && Object.hasOwn(stores, scheme)) return (await stores[scheme]!()).open(options);
  const known = [...Object.keys(stores), "memory"].map((each) => `${each}:`).join(" or ");
  throw new StartupError(
    `MCP_STORE_URL must start with ${known} in this project. To change its store, run mcp-gen upgrade --store NAME, then install and build again.`,
  );
}
