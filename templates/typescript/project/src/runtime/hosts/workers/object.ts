import { DurableObject } from "cloudflare:workers";
import { createEndpoint, type Endpoint } from "../../http/endpoint.js";
import { toResponse } from "../../http/replies.js";
import { publicUrlOf } from "../../http/settings.js";
import { OwnRecords, type ScopeRecords } from "../../store/durable-object/records.js";
import type { Commit, Entry, Listed } from "../../store/store.js";
import { authenticatorOf } from "../web/routes.js";
import { handoverOf } from "./handover.js";
import { cannotStart, openOnWorkers, type Bindings, type Wiring } from "./wiring.js";

/**
 * Holds one scope's records and, if that scope is a user's, runs their calls and tasks. Objects can
 * share module variables but not timers or connections, so each has a server of its own.
 */
export abstract class ScopeObject extends DurableObject<Bindings> implements ScopeRecords {
  protected abstract readonly wiring: Wiring;
  readonly #records = new OwnRecords(this.ctx.storage);
  #starting?: Promise<Endpoint>;

  /** A POST to the MCP endpoint, from a caller whom the Worker has identified. */
  override async fetch(request: Request): Promise<Response> {
    const { caller, resourceMetadataUrl } = handoverOf(request);
    let endpoint: Endpoint;
    try {
      endpoint = await (this.#starting ??= this.#start(resourceMetadataUrl));
    } catch (error) {
      this.#starting = undefined;
      return cannotStart(this.wiring, error);
    }
    return toResponse(await endpoint.post(request, caller));
  }

  override alarm(): Promise<void> {
    return this.#records.purge();
  }

  // The Worker and other objects reach this one's records through these three.

  get(scope: string, key: string): Promise<Entry | undefined> {
    return this.#records.get(scope, key);
  }

  list(...range: Parameters<ScopeRecords["list"]>): Promise<Listed[]> {
    return this.#records.list(...range);
  }

  commit(scope: string, commit: Commit): Promise<boolean> {
    return this.#records.commit(scope, commit);
  }

  async #start(resourceMetadataUrl?: string): Promise<Endpoint> {
    const self = { id: this.ctx.id, records: this.#records };
    const opened = await openOnWorkers(this.wiring, this.env, { self });
    const http = opened.transportSettings;
    // No route is served here, but login's authenticator is what provides ctx.providerToken().
    if (http.MCP_AUTH === "login") await authenticatorOf(opened, publicUrlOf(http, http.PORT));
    return createEndpoint(opened.protocol, resourceMetadataUrl);
  }
}
