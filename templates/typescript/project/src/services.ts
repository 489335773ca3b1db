import type { Config } from "./config.js";

/** What tools find in `ctx.services`. Tests pass fakes: `testClient({ services })`. */
export interface Services {
  // billing: BillingClient;

  /** Called by /readyz. Throw, or return false, while the server should get no traffic. */
  ready?(): Promise<unknown>;
  /** Called at shutdown, after the last call has ended. */
  close?(): Promise<unknown>;
}

/** Runs once, at start-up. Build your database and API clients here. */
export async function createServices(_config: Config): Promise<Services> {
  return {};
}
