// What every host does to bring a server up, once it has the settings' values and the author's code.
import type { z } from "zod";
import type { Config } from "../api/context.js";
import { defaultsOf } from "../engine/catalogue/server.js";
import type { EngineLogger, ServerInfo } from "../engine/engine.js";
import type { Identity } from "../engine/installation.js";
import { readSettings } from "../engine/read-settings.js";
import { settings as ourSettings, type Settings } from "../engine/settings.js";
import { stackOf } from "../engine/text.js";
import type { Protocol } from "../mcp/protocol.js";
import type { Store } from "../store/store.js";
import { protocolOf, type Project } from "./project.js";

export interface Host<TransportSettings> {
  project: Project;
  info: ServerInfo;
  env: Record<string, string | undefined>;
  /** For settings that neither `env` nor src/server.ts gives. */
  defaults: Record<string, string>;
  transportSettings: z.ZodType<TransportSettings>;
  /** What the platform provides to `createServices`, beside the settings. */
  bindings?: unknown;
  /** Says how else a setting can be given, for the error about a missing one. */
  otherWayToGive?(name: string): string | undefined;
  createLogger(level: string): EngineLogger;
  openStore(settings: Settings, log: EngineLogger): Promise<Store>;
  identity?(settings: Settings): Identity;
}

export interface Opened<TransportSettings = unknown> {
  protocol: Protocol;
  project: Project;
  config: Config;
  /** Every setting as text, with the defaults. */
  env: Record<string, string>;
  transportSettings: TransportSettings;
  /** Closes the author's services and the store. It never throws. */
  close(): Promise<void>;
}

export async function open<TransportSettings>(
  host: Host<TransportSettings>,
): Promise<Opened<TransportSettings>> {
  const { project, info } = host;
  const env: Record<string, string> = {
    MCP_STORE_NAMESPACE: info.name,
    ...host.defaults,
    ...defaultsOf(project.definitions.server),
  };
  for (const [name, value] of Object.entries(host.env)) if (value) env[name] = value;
  const [settings, transportSettings, config] = readSettings(
    [ourSettings, host.transportSettings, project.settings],
    env,
    {},
    host.otherWayToGive,
  );

  const log = host.createLogger(settings.LOG_LEVEL);
  const store = await host.openStore(settings, log);
  const closers: (() => unknown)[] = [() => store.close()];
  async function close(): Promise<void> {
    for (const closed of await Promise.allSettled(closers.map(async (closer) => closer()))) {
      if (closed.status === "rejected") {
        log.error({ error: stackOf(closed.reason) }, "close failed");
      }
    }
  }
  try {
    const services = await project.createServices(config, host.bindings);
    closers.push(() => services.close?.());
    const identity = host.identity?.(settings);
    const protocol = protocolOf(project, { info, settings, log, store, services, identity });
    return { protocol, project, config, env, transportSettings, close };
  } catch (error) {
    await close();
    throw error;
  }
}
