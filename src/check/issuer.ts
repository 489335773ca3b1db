import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export interface Issuer {
  url: string;
  token(audience: string): string;
  close(): void;
}

const encode = (value: object): string => Buffer.from(JSON.stringify(value)).toString("base64url");

/** Stands in for the user's OAuth provider on loopback, so that the server's real checks run. */
export async function startIssuer(): Promise<Issuer> {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = { alg: "ES256", kid: "throwaway" };
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const metadata = {
    issuer: url,
    jwks_uri: `${url}/jwks`,
    authorization_endpoint: `${url}/authorize`,
    token_endpoint: `${url}/token`,
    response_types_supported: ["code"],
  };
  const documents = new Map<string | undefined, object>([
    ["/.well-known/oauth-authorization-server", metadata],
    ["/.well-known/openid-configuration", metadata],
    ["/jwks", { keys: [{ ...publicKey.export({ format: "jwk" }), ...key, use: "sig" }] }],
  ]);
  server.on("request", (request, response) => {
    const document = documents.get(request.url);
    response.writeHead(document ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(document ?? {}));
  });

  return {
    url,
    token(aud) {
      const iat = Math.floor(Date.now() / 1000);
      const claims = { iss: url, aud, sub: "mcp-gen", client_id: "mcp-gen", iat, exp: iat + 600 };
      const body = `${encode({ ...key, typ: "at+jwt" })}.${encode(claims)}`;
      const signer = { key: privateKey, dsaEncoding: "ieee-p1363" } as const;
      return `${body}.${sign("sha256", Buffer.from(body), signer).toString("base64url")}`;
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}
