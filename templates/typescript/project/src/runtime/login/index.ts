// MCP_AUTH=login: users sign in with GitHub, Google or an OpenID Connect provider.
// A sign-in goes through clients/, consent.ts, callback.ts and token-endpoint.ts, in that order.
import { MidwayError } from "../api/errors.js";
import type { Feature } from "../hosts/feature.js";

declare module "../api/context.js" {
  interface FeatureContext {
    /** The user's current access token at the provider. Never return it or log it. */
    providerToken(): Promise<string>;
  }
}

function withProviderToken(providerToken: () => Promise<string>): Feature {
  return { attach: ({ engine }) => void engine.additions.context.push(() => ({ providerToken })) };
}

export const login: Feature = {
  // Over stdio nobody signs in. The authenticator puts the real function in this one's place.
  ...withProviderToken(async () => {
    throw new MidwayError("This needs a user who has signed in, over HTTP with MCP_AUTH=login.");
  }),
  authenticators: {
    login: async (parts) => (await import("./authenticator.js")).loginAuthenticator(parts),
  },
};

/** For tests: `testClient({ features: [fakeLogin("a token")] })`. */
export function fakeLogin(providerToken: string): Feature {
  return withProviderToken(async () => providerToken);
}
