import { createServer } from "node:http";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { listenOnLoopback } from "../system/port.js";

export interface Issuer {
  url: string;
  token(audience: string): Promise<string>;
  close(): void;
}

/** Stands in for the user's OAuth provider on loopback, so that the server's real checks run. */
export async function startIssuer(): Promise<Issuer> {
  const key = { alg: "ES256", kid: "throwaway" };
  const { publicKey, privateKey } = await generateKeyPair(key.alg);
  const server = createServer();
  const url = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  const metadata = {
    issuer: url,
    jwks_uri: `${url}/jwks`,
    // A server with MCP_OAUTH_CLIENT_ID looks for it.
    introspection_endpoint: `${url}/introspect`,
    authorization_endpoint: `${url}/authorize`,
    token_endpoint: `${url}/token`,
    response_types_supported: ["code"],
  };
  const documents = new Map<string | undefined, object>([
    ["/introspect", { active: false }],
    ["/.well-known/oauth-authorization-server", metadata],
    ["/.well-known/openid-configuration", metadata],
    ["/jwks", { keys: [{ ...(await exportJWK(publicKey)), ...key, use: "sig" }] }],
  ]);
  server.on("request", (request, response) => {
    const document = documents.get(request.url);
    response.writeHead(document ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(document ?? {}));
  });

  return {
    url,
    token: (aud) =>
      new SignJWT({ iss: url, aud, sub: "mcp-gen", client_id: "mcp-gen" })
        .setProtectedHeader({ ...key, typ: "at+jwt" })
        .setIssuedAt()
        .setExpirationTime("10 minutes")
        .sign(privateKey),
    close() {
      server.close().closeAllConnections();
    },
  };
}
