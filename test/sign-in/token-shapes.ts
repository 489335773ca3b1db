/** For each issuer: its settings, an access token with the scopes read and admin, and an ID token. */
export const tokenShapes = (resource) => [
  {
    name: "Entra",
    env: { MCP_OAUTH_AUDIENCE: "app", MCP_OAUTH_SCOPE_CLAIMS: "roles" },
    access: { aud: "app", azp: "app", azpacr: "0", scp: "read", roles: ["admin"] },
    id: { aud: "app", roles: ["admin"] },
  },
  {
    name: "Cognito",
    env: { MCP_OAUTH_AUDIENCE: "other, app" },
    access: { client_id: "app", token_use: "access", scope: "read admin" },
    id: { aud: "app", token_use: "id", scope: "admin" },
  },
  {
    name: "Auth0",
    env: { MCP_OAUTH_AUDIENCE: "app", MCP_OAUTH_SCOPE_CLAIMS: "permissions" },
    access: { aud: [resource, "userinfo"], azp: "app", scope: "read", permissions: ["admin"] },
    id: { aud: "app", nonce: "n" },
  },
  {
    name: "Okta",
    env: { MCP_OAUTH_AUDIENCE: "api://default,app" },
    access: { aud: "api://default", cid: "app", scp: ["read", "admin"] },
    id: { aud: "app", at_hash: "h" },
  },
  {
    name: "Keycloak",
    env: { MCP_OAUTH_SCOPE_CLAIMS: "realm_access.roles" },
    access: { aud: resource, typ: "Bearer", scope: "read", realm_access: { roles: ["admin"] } },
    id: { aud: resource, azp: "app", typ: "ID" },
  },
];
