import { newVersion } from "../../store/ids.js";
import { put } from "../../store/scope.js";
import type { Check, Write } from "../../store/store.js";
import type { Execution } from "../execution.js";
import type { UserRequest } from "../request.js";

/**
 * One attempt's hold on a key's or a task's record. The lease is a second, expiring record that
 * shows that the attempt is alive. The first record's version is the fence: whoever takes over
 * changes it, and from then on nothing that the old attempt commits can land.
 */
export class Claim {
  readonly fence: Required<Check>;
  /** The lease's value: what this attempt tells other replicas. */
  note: unknown = {};

  constructor(
    private readonly request: UserRequest,
    recordKey: string,
    readonly leaseKey: string,
  ) {
    this.fence = { key: recordKey, version: newVersion() };
  }

  get leaseMs(): number {
    return this.request.engine.settings.MCP_LEASE_SECONDS * 1000;
  }

  /** Begins the hold, if `checks` pass. If the commit throws, `undo` takes back what may have landed. */
  async take(checks: Check[], writes: Write[], undo: Write): Promise<boolean> {
    const { scope, engine } = this.request;
    try {
      return await scope.commit(checks, [...writes, this.#lease()], {
        version: this.fence.version,
      });
    } catch (error) {
      // The tool never ran, yet a claim that landed would later look like a crashed attempt.
      engine.inFlight.undo(() => scope.commit([this.fence], [undo, { key: this.leaseKey }]));
      throw error;
    }
  }

  async renew(execution: Execution): Promise<void> {
    // If the store is down the lease may lapse, which the fence makes safe.
    const held = await this.request.scope.commit([this.fence], [this.#lease()]).catch(() => true);
    if (!held && !execution.isWrite) execution.stop("taken_over");
  }

  /** Ends the hold, with these writes. If the store is down, that happens once it is back. */
  release(writes: Write[], checks: Check[] = [this.fence]): Promise<boolean> {
    const { scope, engine } = this.request;
    return engine.inFlight.persist(() => scope.commit(checks, [...writes, { key: this.leaseKey }]));
  }

  #lease(): Write {
    return put(this.leaseKey, this.note, this.leaseMs);
  }
}
