// How news of a resource gets to a listener on another replica: as records in its user's scope.
// They are written without being read, so they make no transaction conflict with another.
import { digest } from "../store/ids.js";
import { put, type Scope } from "../store/scope.js";
import type { Write } from "../store/store.js";

/** Changes with every update, so that a listener has only one record to watch. */
const HEAD = "updates";
const PREFIX = "update:";
/** A listener that cannot reach the store for this long misses updates. */
const KEEP_MS = 5 * 60_000;
const PAGE = 1000;

/** Makes listeners look again, at their lists too. */
export function nudge(): Write {
  return put(HEAD, {}, KEEP_MS);
}

export function updateOf(uri: string): Write[] {
  return [put(PREFIX + digest(uri), uri, KEEP_MS), nudge()];
}

/** One listener's place in its user's updates. */
export class UpdateReader {
  #head?: string;
  /** The version of each update record, by its URI. */
  #seen = new Map<string, string>();

  constructor(private readonly scope: Scope) {}

  /** The URIs that were updated since the last look; undefined if nothing at all has happened. */
  async look(): Promise<string[] | undefined> {
    const head = (await this.scope.get(HEAD))?.version;
    if (head === this.#head || head === undefined) return undefined;
    const [before, now] = [this.#seen, await this.#all()];
    this.#head = head;
    this.#seen = now;
    return [...now.keys()].filter((uri) => now.get(uri) !== before.get(uri));
  }

  async #all(): Promise<Map<string, string>> {
    const versions = new Map<string, string>();
    for (let after = ""; ;) {
      const page = await this.scope.store.list(this.scope.id, PREFIX, after, PAGE);
      for (const { value, version } of page) versions.set(JSON.parse(value) as string, version);
      if (page.length < PAGE) return versions;
      after = page.at(-1)!.key;
    }
  }
}
