import { EncryptJWT, errors, jwtDecrypt, jwtVerify, SignJWT } from "jose";

/** What is signed for one purpose is never accepted for another. */
export type Purpose = "client" | "consent" | "code" | "at" | "refresh";

/** Signs what the server hands out and encrypts what it stores, with keys made from MCP_SECRET. */
export interface Keys {
  /** Its holder can read the result. The same arguments always give the same text. */
  sign(purpose: Purpose, claims: object, expiresAt?: number): Promise<string>;
  /** Undefined if it is forged, expired, or made for another purpose or server. */
  verify<Claims>(purpose: Purpose, token: string): Promise<Claims | undefined>;
  encrypt(owner: string, value: object): Promise<string>;
  /** Undefined if it is another owner's, or was encrypted with another secret. */
  decrypt<Value>(owner: string, text: string): Promise<Value | undefined>;
}

type Key = Awaited<ReturnType<typeof crypto.subtle.importKey>>;

const bytes = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);

function invalid(error: unknown): undefined {
  if (error instanceof errors.JOSEError) return undefined;
  throw error;
}

export async function keysFrom(secret: string, audience: string): Promise<Keys> {
  const master = await crypto.subtle.importKey("raw", bytes(secret), "HKDF", false, ["deriveKey"]);
  function derive(name: string, uses: Key["usages"]): Promise<Key> {
    const hkdf = { name: "HKDF", hash: "SHA-256", salt: bytes("login"), info: bytes(name) };
    return crypto.subtle.deriveKey(
      hkdf,
      master,
      { name, hash: "SHA-256", length: 256 },
      false,
      uses,
    );
  }
  const signing = await derive("HMAC", ["sign", "verify"]);
  const encryption = await derive("AES-GCM", ["encrypt", "decrypt"]);

  return {
    sign: (purpose, claims, expiresAt) =>
      new SignJWT({ ...claims, aud: audience, exp: expiresAt && Math.floor(expiresAt / 1000) })
        .setProtectedHeader({ alg: "HS256", typ: `${purpose}+jwt` })
        .sign(signing),
    async verify<Claims>(purpose: Purpose, token: string) {
      const expected = { algorithms: ["HS256"], typ: `${purpose}+jwt`, audience };
      return (await jwtVerify<Claims>(token, signing, expected).catch(invalid))?.payload;
    },
    encrypt: (owner, value) =>
      new EncryptJWT({ sub: owner, value })
        .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
        .encrypt(encryption),
    async decrypt<Value>(owner: string, text: string) {
      const opening = jwtDecrypt<{ value: Value }>(text, encryption, { subject: owner });
      return (await opening.catch(invalid))?.payload.value;
    },
  };
}
