import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseEnv } from "node:util";
import type { z } from "zod";
import { handleTypes } from "./api/handle.js";
import { createApp, type App } from "./app.js";
import { StartupError } from "./errors.js";
import { createLogger, hidePasswords, stackOf } from "./log.js";
import { readSettings, settings as ourSettings } from "./settings.js";
import { memoryStore } from "./store/memory.js";
import type { OpenStore, Store, StoreOptions } from "./store/store.js";

export interface Transport {
  settings: z.ZodType;
  /** Serves until `stop` settles with a signal's name or the client goes. Gives the exit code. */
  serve(app: App, settings: never, stop: Promise<string>): Promise<number>;
}

export interface Wiring {
  name: string;
  /** Random, from the project's creation. It tells this project from others of the same name. */
  id?: string;
  /** The project's folder. Nothing depends on the working directory. */
  root: URL;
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
    process.stderr.write(hidePasswords(`${wiring.name} cannot start. ${reason}\n`));
    return 1;
  });
  process.stderr.write("", () => process.exit(code));
}

async function run({ name, id, root, transports, stores, defaults }: Wiring): Promise<number> {
  const names = Object.keys(transports);
  const chosen = process.argv[2] ?? names[0]!;
  if (!names.includes(chosen)) {
    throw new StartupError(`It has no transport "${chosen}". Use ${names.join(" or ")}.`);
  }
  for (const [key, value] of Object.entries(parseEnv(readText(new URL(".env", root))))) {
    process.env[key] ||= value;
  }

  // The transport loads before any of the author's code, so that stdio can secure stdout.
  const transport = await transports[chosen]!();
  const project = await import("./project.js");
  const [settings, transportSettings, config] = readSettings(
    [ourSettings, transport.settings, project.settings],
    process.env,
    { MCP_STORE_NAMESPACE: name, ...defaults },
  );
  const log = createLogger(settings.LOG_LEVEL);
  process.on("unhandledRejection", (error) => log.error({ error: stackOf(error) }, "not awaited"));

  const manifest = JSON.parse(readText(new URL("package.json", root)) || "{}") as App["info"];
  const info = { name, version: manifest.version ?? "0.0.0", description: manifest.description };
  const store = await openStore(stores, {
    url: settings.MCP_STORE_URL,
    namespace: settings.MCP_STORE_NAMESPACE,
    projectId: id,
    root: fileURLToPath(root),
    log,
  });
  const services = await project.createServices(config);
  const app = createApp({ ...project.definitions, info, settings, log, store, services });
  for (const { name: handle, createdBy } of handleTypes.values()) {
    if (!app.tools.has(createdBy)) log.warn({ handle, createdBy }, "createdBy names no tool");
  }

  const stop = new Promise<string>((resolve) => {
    process.once("SIGTERM", resolve).once("SIGINT", resolve);
  });
  const code = await transport.serve(app, transportSettings as never, stop);

  setTimeout(() => process.exit(code), 2000); // in case a close() hangs
  for (const closed of await Promise.allSettled([services.close?.(), store.close()])) {
    if (closed.status === "rejected") log.error({ error: stackOf(closed.reason) }, "close failed");
  }
  return code;
}

function readText(file: URL): string {
  if (!existsSync(file)) return "";
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new StartupError(`Cannot read ${fileURLToPath(file)} as UTF-8: ${String(error)}`);
  }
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
