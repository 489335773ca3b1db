import { digest, randomId } from "../store/ids.js";
import { put, Scope } from "../store/scope.js";
import type { Store } from "../store/store.js";
import { LOCAL_USER } from "./client.js";

/** What the host knows that tells this server from others that run the same code. */
export interface Identity {
  /** Random, from the project's creation. Projects from before version 0.2 have none. */
  projectId?: string;
  /**
   * Set for a server that someone runs for themselves: the digest of the author's settings that
   * they gave it, or "" if they gave none.
   */
  configuration?: string;
  /** Set if the store does not outlive the process: it names the machine and its user. */
  machine?: string;
}

const INSTALL_KEY = "install";

/**
 * Every install of a package has the user "local", and models pick the same keys again and again.
 * This keeps the calls of one install, and of one configuration, apart from those of another.
 */
export class Installation {
  #id?: string;

  constructor(
    private readonly store: Store,
    private readonly identity: Identity,
  ) {}

  /** What keeps this user's keys apart from those of a server with other settings, if anything. */
  configurationFor(user: string): string | undefined {
    return user === LOCAL_USER ? this.identity.configuration : undefined;
  }

  /** `ctx.idempotencyKey` for a new call. Another install may forward its own to the same API. */
  async forwardedKey(user: string, key: string, fingerprint: string): Promise<string> {
    const { projectId, machine } = this.identity;
    const isLocal = this.configurationFor(user) !== undefined;
    // A project without an id may share its store with replicas of version 0.1. Those forward the
    // key unchanged, and a retry must forward the same key on every replica.
    if (!isLocal && !projectId) return key;
    const parts =
      machine === undefined
        ? [key, (this.#id ??= await this.#readOrCreateId())]
        : [key, isLocal ? machine : projectId, fingerprint];
    return digest(JSON.stringify(parts));
  }

  async #readOrCreateId(): Promise<string> {
    const scope = new Scope(this.store, null);
    for (;;) {
      const found = await scope.get<string>(INSTALL_KEY);
      if (found) return found.value;
      await scope.commit([{ key: INSTALL_KEY }], [put(INSTALL_KEY, randomId())]);
    }
  }
}
