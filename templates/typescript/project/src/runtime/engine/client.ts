// All that the engine knows of who is calling, and of the transport that the request came by.
import type { Auth } from "../api/context.js";
import { Refusal } from "./refusal.js";

/** The user over stdio, and over HTTP without auth. */
export const LOCAL_USER = "local";

export interface Caller {
  user: string;
  auth: Auth;
  /** Over stdio: whoever starts the process holds every scope. */
  trusted: boolean;
  /** The server's owner grants this caller's scopes, so signing in again cannot add one. */
  hasFixedScopes?: boolean;
}

export function callerOf(
  user: string,
  { subject = user, scopes = [], claims = {} }: Partial<Auth> = {},
  trusted: boolean = false,
): Caller {
  const auth = { subject, scopes: Object.freeze([...scopes]), claims };
  // Not enumerable, so that a tool can return, store or compare `ctx.auth` as plain data.
  Object.defineProperty(auth, "has", {
    value: (scope: string) => trusted || scopes.includes(scope),
  });
  return { user, auth: Object.freeze(auth) as Auth, trusted };
}

export function holdsScopes({ auth }: Caller, scopes: readonly string[] = []): boolean {
  return scopes.every((scope) => auth.has(scope));
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** How long the user has to answer a question. */
export const ANSWER_WITHIN_MS = 10 * 60_000;

/** A form for the user, as the protocol's elicitation has it. */
export interface Question {
  message: string;
  requestedSchema: object;
}

export interface Answer {
  action: "accept" | "decline" | "cancel";
  content?: Record<string, unknown>;
}

/** How to put a question to the user of a client that can show a form. */
export interface Asking {
  /**
   * Asks while the request stays open, as the legacy era does, and gives undefined if no answer
   * comes. In the modern era it is absent: the request ends with the question, and the client sends
   * it again with `answered`.
   */
  ask?: (question: Question) => Promise<Answer | undefined>;
  answered?: { state: string; answer: Answer };
}

/** The client of one request. */
export interface Client {
  /** Aborts when the client cancels. It is costly to make, so ask only when it is needed. */
  cancellation?: () => AbortSignal;
  /** Present if the client asked for progress. */
  sendProgress?(progress: Progress): void;
  asking?: Asking;
  /** It has the Tasks extension, and so takes a task in place of a result. */
  takesTasks?: boolean;
  /** Over HTTP: the request's headers, without those that carry credentials. */
  headers?(): Headers;
  traceparent?: unknown;
}

/** Ends a modern request with a question. The client sends `state` back with the answer. */
export class QuestionPending extends Refusal {
  constructor(
    readonly key: string,
    readonly question: Question,
    readonly state: string,
  ) {
    super("asked", "The user is being asked a question.");
  }
}
