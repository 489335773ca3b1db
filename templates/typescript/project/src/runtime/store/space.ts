import { hash, randomBytes } from "node:crypto";
import type { Commit, Store } from "./store.js";

export type Check = Commit["checks"][number];
export type Write = Commit["writes"][number];

/** 144 random bits. */
export function randomId(): string {
  return randomBytes(18).toString("hex");
}

export function digest(text: string): string {
  return hash("sha256", text, "base64url");
}

const processId = randomBytes(12).toString("base64url");
let commits = 0;

export function newVersion(): string {
  return processId + (commits++).toString(36);
}

export function put(key: string, value: unknown, ttlMs?: number): Write {
  const json = JSON.stringify(value) as string | undefined;
  if (json === undefined) throw new TypeError(`Cannot store ${typeof value}: it is not JSON.`);
  return { key, value: json, ttlMs: ttlMs && Math.ceil(ttlMs) };
}

/** One user's part of the store. Nothing else reaches the store, so no owner check can be missed. */
export class Space {
  readonly scope: string;

  constructor(
    readonly store: Store,
    user: string,
  ) {
    this.scope = digest(JSON.stringify(user));
  }

  async get<T>(key: string): Promise<{ value: T; version: string } | undefined> {
    const entry = await this.store.get(this.scope, key);
    return entry && { value: JSON.parse(entry.value) as T, version: entry.version };
  }

  commit(checks: Check[], writes: Write[], version: string = newVersion()): Promise<boolean> {
    return this.store.commit(this.scope, { version, checks, writes });
  }
}
