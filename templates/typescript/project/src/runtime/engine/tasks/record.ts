import type { ToolResult } from "../../api/content.js";
import type { Auth } from "../../api/context.js";
import { put } from "../../store/scope.js";
import type { Write } from "../../store/store.js";
import type { Question } from "../client.js";
import { KEPT_MS } from "../tools/key-record.js";

export type Ending =
  | { status: "completed"; result: ToolResult }
  | { status: "failed"; error: string }
  | { status: "cancelled" };

/** Changes only when an attempt begins or ends, because its version is that attempt's fence. */
export type TaskRecord = (Ending | { status: "working" }) & {
  tool: string;
  args: Record<string, unknown>;
  auth: Omit<Auth, "has">;
  /** It was started over stdio, where the user holds every scope. */
  trusted?: boolean;
  /** The tool's scopes when the task began. Records from version 0.1 lack them. */
  scopes?: string[];
  /** `ctx.idempotencyKey`. */
  key?: string;
  /** The record of its idempotency key. */
  keyRecord?: string;
  isWrite: boolean;
  /** The client that started it can put a question to its user. */
  canAsk: boolean;
  attempts: number;
  createdAt: number;
  updatedAt: number;
};

/** The value of a task's lease: what its attempt tells whoever polls. */
export interface Note {
  at?: number;
  /** JSON turns a missing total or message into null. */
  progress?: [done: number, total?: number | null, message?: string | null];
  questions?: Record<string, { method: "elicitation/create"; params: Question }>;
}

/** What any replica tells the task's attempt, or the replicas that look at it later. */
export interface Mail {
  cancel?: boolean;
  answers?: Record<string, unknown>;
  /** When a replica first found that it could not run the interrupted task again. */
  stalledAt?: number;
}

export function keysOf(id: string): { record: string; lease: string; mail: string } {
  return { record: `task:${id}`, lease: `lease:${id}`, mail: `mail:${id}` };
}

export function putTask(id: string, task: TaskRecord, ending?: Ending): Write {
  return put(keysOf(id).record, { ...task, ...ending, updatedAt: Date.now() }, KEPT_MS);
}

export function isAsking({ questions = {} }: Note): boolean {
  return Object.keys(questions).length > 0;
}

export function describeProgress({ progress }: Note): string | undefined {
  if (!progress) return undefined;
  const [done, total, message] = progress;
  const count = total ? `${done} of ${total}` : `${done}`;
  return message ? `${message} (${count})` : `Done: ${count}`;
}
