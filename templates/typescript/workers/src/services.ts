import type { Config } from "./config.js";

/** What tools find in `ctx.services`. Tests pass fakes: `testClient({ services })`. */
export interface Services {
  // files: R2Bucket;

  /** Called by /readyz. Throw, or return false, while the server should get no traffic. */
  ready?(): Promise<unknown>;
  /** Called only if the server then fails to start. Workers has no shutdown. */
  close?(): Promise<unknown>;
}

/**
 * Runs each time the Worker or a user's object wakes, so keep it quick. `env` has the bindings of
 * wrangler.jsonc, and the build writes their type.
 */
export async function createServices(_config: Config, _env: Env): Promise<Services> {
  return {};
}
