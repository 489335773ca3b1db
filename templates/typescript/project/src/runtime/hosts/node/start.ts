import { fileURLToPath } from "node:url";
import type { z } from "zod";
import { StartupError } from "../../api/errors.js";
import { readSettings, settings as ourSettings } from "../../engine/settings.js";
import { stackOf } from "../../engine/text.js";
import { createProtocol, type Protocol } from "../../mcp/protocol.js";
import { memoryStore } from "../../store/memory.js";
import type { OpenStore, Store, StoreOptions } from "../../store/store.js";
import { createLogger, secretMask } from "../log.js";
import type { Project } from "../project.js";
import { loadEnvFile, readText } from "./env-file.js";
import { identityOf } from "./identity.js";

export interface Transport {
  settings: z.ZodType;
  /** Serves until `stop` settles with a signal's name or the client goes. Gives the exit code. */
  serve(protocol: Protocol, settings: never, stop: Promise<string>): Promise<number>;
}

/** What src/index.ts says of this project. */
export interface Wiring {
  name: string;
  /** Random, from the project's creation. It tells this project from others of the same name. */
  id?: string;
  /** The project's folder. Nothing depends on the working directory. */
  root: URL;
  project: () => Promise<{ project: Project }>;
  /** The first is the default. */
  transports: Record<string, () => Promise<Transport>>;
  /** By URL scheme. `memory:` is always there. */
  stores: Record<string, () => Promise<{ open: OpenStore }>>;
  /** Settings that neither the environment nor .env gives. */
  defaults: Record<string, string>;
}

/** Runs the server and ends the process, whatever timers or pools are still open. */
export async function start(wiring: Wiring): Promise<void> {
  // A client that closes our stderr must not take the server down.
  process.stderr.on("error", () => {});
  const code = await run(wiring).catch((error: unknown) => {
    const reason = error instanceof StartupError ? error.message : stackOf(error);
    process.stderr.write(secretMask(process.env)(`${wiring.name} cannot start. ${reason}\n`));
    return 1;
  });
  process.stderr.write("", () => process.exit(code));
}

async function run(wiring: Wiring): Promise<number> {
  const { name, id: projectId, root, transports } = wiring;
  const names = Object.keys(transports);
  const chosen = process.argv[2] ?? names[0]!;
  if (!names.includes(chosen)) {
    throw new StartupError(`It has no transport "${chosen}". Use ${names.join(" or ")}.`);
  }
  loadEnvFile(root);

  // The transport loads before any of the author's code, so that stdio can secure stdout.
  const transport = await transports[chosen]!();
  const { project } = await wiring.project();
  const [settings, transportSettings, config] = readSettings(
    [ourSettings, transport.settings, project.settings],
    process.env,
    { MCP_STORE_NAMESPACE: name, ...wiring.defaults },
  );
  // Always stderr: over stdio, stdout belongs to the protocol.
  const log = createLogger(settings.LOG_LEVEL, (line) => process.stderr.write(line), process.env);
  process.on("unhandledRejection", (error) => log.error({ error: stackOf(error) }, "not awaited"));

  const manifest = JSON.parse(readText(new URL("package.json", root)) || "{}") as Record<
    string,
    string
  >;
  const info = { name, version: manifest.version ?? "0.0.0", description: manifest.description };
  const storeUrl = settings.MCP_STORE_URL;
  const store = await openStore(wiring.stores, {
    url: storeUrl,
    namespace: settings.MCP_STORE_NAMESPACE,
    allowLoss: settings.MCP_STORE_ALLOW_LOSS,
    poolSize: settings.MCP_STORE_POOL_SIZE,
    projectId,
    root: fileURLToPath(root),
    log,
  });
  const services = await project.createServices(config);
  const identity = identityOf({
    projectId,
    transport: chosen,
    storeUrl,
    settings: project.settings,
  });
  const protocol = createProtocol({
    ...project.definitions,
    info,
    settings,
    log,
    store,
    services,
    identity,
  });

  const stop = new Promise<string>((resolve) => {
    process.once("SIGTERM", resolve).once("SIGINT", resolve);
  });
  const code = await transport.serve(protocol, transportSettings as never, stop);

  setTimeout(() => process.exit(code), 2000); // in case a close() hangs
  for (const closed of await Promise.allSettled([services.close?.(), store.close()])) {
    if (closed.status === "rejected") log.error({ error: stackOf(closed.reason) }, "close failed");
  }
  return code;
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
