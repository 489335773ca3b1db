export const signInRules = {
  "sign-in-metadata": {
    level: "error",
    title: "Clients cannot find or use the authorization server",
    fix: "Name it by an https URL in authorization_servers. Serve its metadata, with an authorization_endpoint and a token_endpoint, at /.well-known/oauth-authorization-server followed by its path. A proxy must pass that path on.",
  },
  "sign-in-issuer": {
    level: "error",
    title: "The authorization server gives itself another name",
    fix: "Spell it the same in authorization_servers and in its own issuer, last slash included. Clients compare the two, and stop.",
  },
  "sign-in-pkce": {
    level: "error",
    title: "The authorization server does not offer PKCE",
    fix: 'Support PKCE, and list "S256" in code_challenge_methods_supported. Without that, clients must refuse to sign in.',
  },
  "sign-in-clients": {
    level: "warning",
    title: "A new client cannot get a client id",
    fix: 'Offer a registration_endpoint, or set client_id_metadata_document_supported and list "none" in token_endpoint_auth_methods_supported. Otherwise each user has to enter a client id.',
  },
  "sign-in-not-ready": {
    level: "warning",
    title: "The server wants a sign-in, but says that it is not ready",
    fix: "Read its log for the reason. A generated server is not ready while it cannot use its store, MCP_OAUTH_ISSUER or MCP_LOGIN_PROVIDER.",
  },
} as const;
