// What the Worker and its objects share.
import { StartupError } from "../../api/errors.js";
import type { ServerInfo } from "../../engine/engine.js";
import { WrongSettings } from "../../engine/read-settings.js";
import type { Settings } from "../../engine/settings.js";
import { stackOf } from "../../engine/text.js";
import { refuse } from "../../http/replies.js";
import { settings as httpSettings, type HttpSettings } from "../../http/settings.js";
import type { ScopeRecords } from "../../store/durable-object/records.js";
import { durableObjectStore } from "../../store/durable-object/store.js";
import { createLogger, secretMask } from "../log.js";
import { open, type Opened } from "../open.js";
import type { Project } from "../project.js";

/** What src/index.ts says of this project. */
export interface Wiring {
  info: ServerInfo;
  /** Random, from the project's creation. It tells this project from others of the same name. */
  id?: string;
  project: Project;
  /** Settings that neither Wrangler nor src/server.ts gives. */
  defaults: Record<string, string>;
}

/** The binding that wrangler.jsonc declares for the runtime. The author's own lie beside it. */
export interface Bindings {
  MCP_STORE: DurableObjectNamespace;
}

/** The object that the code runs in, whose records need no stub. */
interface Self {
  id: DurableObjectId;
  records: ScopeRecords;
}

function idOf({ MCP_STORE }: Bindings, settings: Settings, scope: string): DurableObjectId {
  return MCP_STORE.idFromName(`${settings.MCP_STORE_NAMESPACE}/${scope}`);
}

export function stubOf(bindings: Bindings, settings: Settings, scope: string): DurableObjectStub {
  return bindings.MCP_STORE.get(idOf(bindings, settings, scope));
}

export function openOnWorkers(
  { info, id: projectId, project, defaults }: Wiring,
  bindings: Bindings,
  { self, hostname }: { self?: Self; hostname?: string },
): Promise<Opened<HttpSettings>> {
  // Wrangler's variables and secrets arrive in process.env. Whoever typed mcp_auth meant MCP_AUTH.
  for (const [name, value] of Object.entries(process.env))
    process.env[name.toUpperCase()] ||= value;
  return open({
    project,
    info,
    bindings,
    env: { ...process.env, MCP_HOST: hostname ?? process.env.MCP_HOST },
    defaults: { MCP_STORE_URL: "sqlite:", ...defaults },
    transportSettings: httpSettings,
    createLogger: (level) => createLogger(level, writeLog, process.env),
    async openStore(settings) {
      if (!/^sqlite:/i.test(settings.MCP_STORE_URL)) {
        throw new StartupError("On Workers the store is a Durable Object. Unset MCP_STORE_URL.");
      }
      return durableObjectStore((scope) =>
        self?.id.equals(idOf(bindings, settings, scope))
          ? self.records
          : (stubOf(bindings, settings, scope) as unknown as ScopeRecords),
      );
    },
    identity: () => ({ projectId }),
  });
}

function writeLog(line: string): void {
  console.log(line.trimEnd());
}

/** Workers would drop, without a word, the error of a promise that nobody awaits. */
export function logStrayErrors(): void {
  addEventListener("unhandledrejection", (event: PromiseRejectionEvent) => {
    event.preventDefault();
    createLogger("error", writeLog, process.env).error(
      { error: stackOf(event.reason) },
      "not awaited",
    );
  });
}

function reasonOf(error: unknown): string {
  if (error instanceof WrongSettings) {
    return `Correct these settings, in .dev.vars or, once deployed, in "vars" of wrangler.jsonc or in secrets:${error.problems}`;
  }
  return error instanceof StartupError ? error.message : stackOf(error);
}

/** A Worker has no start-up that could fail, so each request is refused until the cause is gone. */
export function cannotStart({ info }: Wiring, error: unknown): Response {
  console.error(secretMask(process.env)(`${info.name} cannot start. ${reasonOf(error)}`));
  return refuse(503, "The server cannot start. Its log has the reason.");
}
