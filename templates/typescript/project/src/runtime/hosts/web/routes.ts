import type { Authenticator, AuthenticatorFactory } from "../../http/auth.js";
import { createAuthenticator } from "../../http/authenticators.js";
import { createRoutes, serverPartsOf, type RouteOptions, type Routes } from "../../http/routes.js";
import type { HttpSettings } from "../../http/settings.js";
import type { Opened } from "../open.js";
import type { Project } from "../project.js";

declare module "../feature.js" {
  interface Feature {
    /** The kinds of auth that it adds, by their value of MCP_AUTH. */
    authenticators?: Record<string, AuthenticatorFactory>;
  }
}

function authenticatorsOf({ features }: Project): Record<string, AuthenticatorFactory> {
  return Object.assign({}, ...features.map((each) => each.authenticators));
}

/** The HTTP surface of an opened server, with its features' kinds of auth. */
export function routesOf(
  { protocol, project, config, env, transportSettings }: Opened<HttpSettings>,
  publicUrl: URL,
  ofHost: Pick<RouteOptions, "isMounted" | "endpoint"> = {},
): Promise<Routes> {
  const options = { config, env, authenticators: authenticatorsOf(project), ...ofHost };
  return createRoutes(protocol, transportSettings, publicUrl, options);
}

/** The authenticator alone, not started, for a part of the server that serves no routes. */
export function authenticatorOf(
  { protocol: { engine }, project, config, env, transportSettings }: Opened<HttpSettings>,
  publicUrl: URL,
): Promise<Authenticator> {
  const serverParts = serverPartsOf(engine, config);
  const parts = { engine, settings: transportSettings, publicUrl, env, serverParts };
  return createAuthenticator(parts, authenticatorsOf(project));
}
