import type { Feature } from "./feature.js";

export const login: Feature = {
  name: "login",
  selectedBy: ({ auth, transport }) => auth === "login" && transport !== "stdio",
  paths: ["src/runtime/login/"],
  dependencies: ["oauth4webapi"],
  runtimeExport: { name: "login", from: "./login/index.js" },
  envExample: `
# With login: github, google or an OpenID Connect issuer's URL, and the app that you registered
# there. Its callback is /login/callback on this server: http://127.0.0.1:3000/login/callback.
# MCP_LOGIN_PROVIDER=github
# MCP_LOGIN_CLIENT_ID=
# MCP_LOGIN_CLIENT_SECRET=

# Who may sign in: verified addresses, @domain, the provider's user ids, or * for anyone.
# MCP_LOGIN_ALLOW=@example.com

# More scopes to ask the provider for, so that ctx.providerToken() can use its API.
# MCP_LOGIN_SCOPES=

# Protects what login stores and issues. Every replica needs the same one, and a new one signs
# everyone out. Make one with \`openssl rand -hex 32\`.
# MCP_SECRET=
`,
};
