import type { ServerEvent } from "@modelcontextprotocol/server";
import { holdsScopes } from "../engine/client.js";
import { visibleOf } from "../engine/items.js";
import type { UserRequest } from "../engine/request.js";
import { listResources } from "../engine/resources.js";
import { stackOf } from "../engine/text.js";
import { uriMatcher } from "../mcp/uri-templates.js";
import { digest } from "../store/ids.js";
import { UpdateReader } from "./updates.js";

const LOOK_EVERY_MS = 500;
/** A list can change with no call of ours, as when a file is saved, so it is also compared by the clock. */
const COMPARE_EVERY_MS = { local: 2000, hosted: 30_000 };
/** A slow `list` is compared less often: the pause is at least this many times its duration. */
const PAUSE_FACTOR = 50;

/** Watches for what one client should hear: updates of its user's resources, and a changed list. */
export class Listener {
  /** Settles once it knows the present state. Whatever changes after that is told. */
  readonly ready: Promise<void>;
  tell?: (event: ServerEvent) => void;
  readonly #updates: UpdateReader;
  /** Updated URIs wait here, so that a round which fails loses none. */
  readonly #untold = new Set<string>();
  #listDigest?: string;
  #compareAt = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #isStopped = false;
  #isFailing = false;

  constructor(private readonly request: UserRequest) {
    this.#updates = new UpdateReader(request.scope);
    this.ready = this.#round(true);
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  async #round(isFirst: boolean): Promise<void> {
    const { engine, logFields } = this.request;
    try {
      const updated = await this.#updates.look();
      if (!isFirst) updated?.forEach((uri) => this.#untold.add(uri));
      for (const uri of await this.#readable([...this.#untold])) {
        this.tell?.({ kind: "resource_updated", uri });
      }
      this.#untold.clear();
      if (updated || Date.now() >= this.#compareAt) await this.#compareList();
      this.#isFailing = false;
    } catch (error) {
      const isNews = !this.#isFailing && !this.#isStopped && !engine.inFlight.closing;
      if (isNews) engine.log.warn({ ...logFields, error: stackOf(error) }, "subscription delayed");
      this.#isFailing = true;
    }
    if (this.#isStopped) return;
    this.#timer = setTimeout(() => void this.#round(false), LOOK_EVERY_MS);
    this.#timer.unref?.();
  }

  /** A user's tokens can differ in their scopes, so this is asked for each listener. */
  async #readable(uris: string[]): Promise<string[]> {
    if (uris.length === 0) return [];
    const { engine, caller } = this.request;
    const matchers = (await visibleOf(this.request, "resource", engine.resources))
      .filter(({ definition }) => holdsScopes(caller, definition.scopes))
      .map(uriMatcher);
    return uris.filter((uri) => URL.canParse(uri) && matchers.some((match) => match(new URL(uri))));
  }

  async #compareList(): Promise<void> {
    const { caller } = this.request;
    const started = Date.now();
    const least = COMPARE_EVERY_MS[caller.trusted ? "local" : "hosted"];
    this.#compareAt = started + least;
    const entries = (await listResources(this.request)).map((entry) => JSON.stringify(entry));
    const listDigest = digest(entries.sort().join());
    if (this.#listDigest && this.#listDigest !== listDigest) {
      this.tell?.({ kind: "resources_list_changed" });
    }
    this.#listDigest = listDigest;
    this.#compareAt = started + Math.max(least, (Date.now() - started) * PAUSE_FACTOR);
  }
}
