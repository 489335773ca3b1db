import type { Services } from "../../services.js";
import type { Auth, Context, ToolContext, UserStore } from "../api/context.js";
import type { Logger } from "../log.js";
import { immediateRecords, userStore, type Records } from "../store/records.js";
import type { Call } from "./call.js";
import type { Run } from "./work.js";

export type Abilities = Partial<Pick<ToolContext, "idempotencyKey" | "progress" | "ask">>;

function cannotAsk(): Promise<never> {
  return Promise.reject(new Error("ctx.ask needs a tool with longRunning: true."));
}

/** The `ctx` of one run of a body. What is dear to make is made on first use. */
export class CallContext implements ToolContext {
  readonly user: string;
  readonly auth: Auth;
  readonly services: Services;
  readonly idempotencyKey: string | undefined;
  readonly progress: ToolContext["progress"];
  readonly ask: ToolContext["ask"];
  // Truly private: a tool that logs its ctx must not print the request or the settings.
  readonly #call: Call;
  readonly #run: Run;
  #records?: Records;
  #store?: UserStore;
  #log?: Logger;

  constructor(call: Call, run: Run, abilities: Abilities = {}, records?: Records) {
    this.user = call.exchange.caller.user;
    this.auth = call.exchange.caller.auth;
    this.services = call.app.services;
    this.idempotencyKey = abilities.idempotencyKey;
    this.progress = abilities.progress ?? (() => {});
    this.ask = abilities.ask ?? cannotAsk;
    this.#call = call;
    this.#run = run;
    this.#records = records;
  }

  get signal(): AbortSignal {
    return this.#run.signal;
  }

  get store(): UserStore {
    return (this.#store ??= userStore(recordsOf(this)));
  }

  get log(): Logger {
    return (this.#log ??= this.#call.app.log.child(this.#call.logFields));
  }

  static internals(ctx: Context): { call: Call; records: Records } {
    if (!(ctx instanceof CallContext)) throw new TypeError("Pass the tool's own ctx, not a copy.");
    ctx.#records ??= immediateRecords(ctx.#call.space, ctx.#run);
    return { call: ctx.#call, records: ctx.#records };
  }
}

export function recordsOf(ctx: Context): Records {
  return CallContext.internals(ctx).records;
}
