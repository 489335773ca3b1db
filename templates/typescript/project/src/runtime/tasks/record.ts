import type { CallToolResult, InputRequest } from "@modelcontextprotocol/server";
import type { Auth, ToolContext } from "../api/context.js";
import { KEPT_MS } from "../call/idempotency.js";
import { put, type Write } from "../store/space.js";

export type Ending =
  | { status: "completed"; result: CallToolResult }
  | { status: "failed"; error: string }
  | { status: "cancelled" };

/** Changes only when an attempt begins or ends, because its version is that attempt's fence. */
export type TaskRecord = (Ending | { status: "working" }) & {
  tool: string;
  args: unknown;
  auth: Auth;
  key?: string;
  isWrite: boolean;
  canAsk: boolean;
  attempts: number;
  createdAt: number;
  updatedAt: number;
};

/** The value of a task's lease: what its worker tells whoever polls. */
export interface Note {
  at?: number;
  progress?: Parameters<ToolContext["progress"]>;
  questions?: Record<string, InputRequest>;
}

/** What any replica tells the worker. */
export interface Mail {
  cancel?: boolean;
  answers?: Record<string, unknown>;
}

export function keysOf(id: string): { record: string; lease: string; mail: string } {
  return { record: `task:${id}`, lease: `lease:${id}`, mail: `mail:${id}` };
}

export function putTask(id: string, task: TaskRecord, change?: Ending): Write {
  return put(keysOf(id).record, { ...task, ...change, updatedAt: Date.now() }, KEPT_MS);
}
