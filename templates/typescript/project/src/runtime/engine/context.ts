import type { Context, FeatureContext, Logger, ToolContext, UserStore } from "../api/context.js";
import { HANDLES, type ContextWithHandles } from "../api/handle.js";
import type { SqlSession, Write } from "../store/store.js";
import type { Execution } from "./execution.js";
import { userHandles } from "./handles.js";
import { openSql } from "./own-sql.js";
import { ImmediateRecords, type Records } from "./records.js";
import type { UserRequest } from "./request.js";
import { userStore } from "./user-store.js";

/** What a tool's own execution, or middleware, adds to its `ctx`. */
export interface ToolParts extends Partial<
  Pick<ToolContext, "idempotencyKey" | "progress" | "ask">
> {
  records?: Records;
  /** Opens the session of `ctx.db()`, where that is not a plain one for the execution. */
  sql?(): SqlSession;
}

// This member is a function, so that a tool that logs its ctx prints neither request nor settings.
const REQUEST: unique symbol = Symbol("request");

const LAZY: unique symbol = Symbol("lazy");
const LAZY_MEMBERS = ["signal", "store", "log", "request"] as const;
type LazyMember = (typeof LAZY_MEMBERS)[number];

interface EngineContext extends ToolContext, ContextWithHandles {
  [REQUEST](): UserRequest;
  [LAZY]: { [Name in LazyMember]: () => ToolContext[Name] };
}

// Every ctx shares these getters. With getters of its own, V8 would keep each one, and the whole
// request with it, until the next full collection.
const LAZY_GETTERS = LAZY_MEMBERS.map((name): [LazyMember, PropertyDescriptor] => [
  name,
  {
    enumerable: true,
    configurable: true,
    get(this: EngineContext) {
      return this[LAZY][name]();
    },
  },
]);

function noProgress(): void {}

function cannotAsk(): Promise<never> {
  return Promise.reject(new Error("ctx.ask needs a tool with longRunning: true."));
}

/** The `ctx` of the author's code. Its costly members are made on first use. */
export function contextFor(
  request: UserRequest,
  execution?: Execution,
  { idempotencyKey, progress = noProgress, ask = cannotAsk, records, sql }: ToolParts = {},
): ToolContext {
  const { engine, caller, client } = request;
  const getRecords = (): Records => (records ??= new ImmediateRecords(request, execution));
  let store: UserStore | undefined;
  let log: Logger | undefined;
  let session: SqlSession | undefined;
  const db = (): unknown => (session ??= sql?.() ?? openSql(request, execution)).client;
  const ctx: Omit<EngineContext, keyof FeatureContext | LazyMember> = {
    user: caller.user,
    auth: caller.auth,
    services: engine.services,
    idempotencyKey,
    progress,
    ask,
    db: db as unknown as Context["db"],
    [LAZY]: {
      signal: () => execution?.signal ?? client.cancellation?.() ?? new AbortController().signal,
      store: () => (store ??= userStore(getRecords(), engine.settings.MCP_MAX_RECORD_CHARS)),
      log: () => (log ??= engine.log.child(request.logFields)),
      request: () => client.headers && { headers: client.headers() },
    },
    [HANDLES]: (type) => userHandles(getRecords(), type),
    [REQUEST]: () => request,
  };
  for (const [name, getter] of LAZY_GETTERS) Object.defineProperty(ctx, name, getter);
  for (const addition of engine.additions.context) {
    const commit = (writes: Write[]): Promise<void> =>
      getRecords().refresh(async (tx) => writes.forEach((write) => tx.write(write)));
    Object.assign(ctx, addition(caller.user, commit));
  }
  return ctx as EngineContext;
}

/** For the runtime's own tools, which need more than `ctx` shows. */
export function requestOf(ctx: Context): UserRequest {
  return (ctx as EngineContext)[REQUEST]();
}
