import type { AuthenticatorFactory } from "../../http/auth.js";
import { createRoutes, type RouteOptions, type Routes } from "../../http/routes.js";
import type { HttpSettings } from "../../http/settings.js";
import type { Opened } from "../open.js";

declare module "../feature.js" {
  interface Feature {
    /** The kinds of auth that it adds, by their value of MCP_AUTH. */
    authenticators?: Record<string, AuthenticatorFactory>;
  }
}

/** The HTTP surface of an opened server, with its features' kinds of auth. */
export function routesOf(
  { protocol, project, config, env, transportSettings }: Opened<HttpSettings>,
  publicUrl: URL,
  ofHost: Pick<RouteOptions, "isMounted" | "endpoint"> = {},
): Promise<Routes> {
  const authenticators = Object.assign({}, ...project.features.map((each) => each.authenticators));
  const options = { config, env, authenticators, ...ofHost };
  return createRoutes(protocol, transportSettings, publicUrl, options);
}
