import type { z } from "zod";
import type { Icon } from "../api/content.js";
import type { Logger, Services } from "../api/context.js";
import type { ServerDefinition } from "../api/server.js";
import type { Store, Write } from "../store/store.js";
import type { Prompt } from "./catalogue/prompts.js";
import type { Resource } from "./catalogue/resources.js";
import type { Tool } from "./catalogue/tools.js";
import type { Question } from "./client.js";
import type { Queues } from "./conflicts.js";
import type { Execution } from "./execution.js";
import type { InFlight } from "./in-flight.js";
import type { Installation } from "./installation.js";
import type { RateLimiter } from "./rate-limit.js";
import type { Settings } from "./settings.js";

export interface EngineLogger extends Logger {
  child(fields: Record<string, unknown>): Logger;
  /** The text as the log would write it. */
  hideSecrets(text: string): string;
}

export interface ServerInfo {
  name: string;
  version: string;
  title?: string;
  description?: string;
  icons?: Icon[];
  websiteUrl?: string;
}

/** An attempt at a task that runs in this process. */
export interface RunningTask {
  /** The version of the task's record that this attempt holds. */
  version: string;
  execution: Execution;
  /** Settles, and never rejects, when the attempt has ended. */
  done: Promise<void>;
  /** Publishes its progress, and looks for a cancel or an answer. */
  sync(): Promise<void>;
}

/** What the project's optional features add. */
export interface Additions {
  /**
   * Each gives more members of a `ctx`. `commit` writes to the caller's records: at once, or in a
   * rerunnable tool together with its result.
   */
  context: ((user: string, commit: (writes: Write[]) => Promise<void>) => object)[];
  /** More members of what `routes` and `authenticate` of src/server.ts are given. */
  serverParts: object;
}

/** All that is built once, at start-up, and shared by the requests of one replica. */
export interface Engine {
  info: ServerInfo;
  server: ServerDefinition;
  settings: Settings;
  log: EngineLogger;
  store: Store;
  services: Services;
  installation: Installation;
  /** Makes a question of a form. It throws if the protocol cannot express that form. */
  questionOf(message: string, form: z.ZodObject): Question;
  tools: Map<string, Tool>;
  resources: Resource[];
  prompts: Map<string, Prompt>;
  inFlight: InFlight;
  rateLimiter: RateLimiter;
  /** Where transactions that conflict wait for their turn. */
  queues: Queues;
  /** By task id. */
  runningTasks: Map<string, RunningTask>;
  additions: Additions;
}
