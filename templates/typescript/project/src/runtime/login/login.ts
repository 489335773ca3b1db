import type { Engine } from "../engine/engine.js";
import type { ExpiringCache } from "../http/oauth/cache.js";
import { Scope } from "../store/scope.js";
import type { Client } from "./clients/metadata.js";
import type { Keys } from "./keys.js";
import type { Provider } from "./providers/provider.js";
import type { LoginSettings } from "./settings.js";

/** What every step of a sign-in works with. */
export interface Login {
  engine: Engine;
  settings: LoginSettings;
  /** The MCP endpoint's URL: the one thing that our tokens are for. */
  resource: string;
  /** Our own name as an authorization server. Every route of ours is below it. */
  issuer: string;
  keys: Keys;
  provider: Provider;
  /** Client ID metadata documents, by URL. */
  documents: ExpiringCache<Client>;
  /** What MCP_TOKEN_SCOPES gives the user with this id at the provider. */
  scopesOf(subject: string): string[];
}

/** `ctx.user`. It names the provider, so that another provider's user 1 is somebody else. */
export function userOf(settings: LoginSettings, subject: string): string {
  return `${settings.MCP_LOGIN_PROVIDER}#${subject}`;
}

/** A user's grants and provider tokens. They lie apart from all that a tool's `ctx` can reach. */
export function recordsOf({ engine }: Login, user: string): Scope {
  return new Scope(engine.store, ["login", user]);
}
