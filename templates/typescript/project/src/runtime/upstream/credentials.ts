import { StartupError, ToolError } from "../api/errors.js";
import { Styled } from "./styles.js";

/** Where a secret is sent, and the settings that hold it. */
export type Credential = {
  /** The server is of little use without it. This only tells those who install it. */
  required?: boolean;
} & (
  | { type: "bearer"; setting: string }
  | { type: "basic"; username: string; password: string }
  | { type: "header" | "query" | "cookie" | "form"; name: string; setting: string }
  /** Sent wherever a tool puts `fromCredential`. */
  | { type: "field"; name: string; setting: string }
);

export interface Secret {
  place: "header" | "query" | "cookie" | "form" | "field";
  name: string;
  value: string;
}

export const setting = (name: string): string => process.env[name]?.trim() ?? "";

export function settingsOf(credential: Credential): string[] {
  return credential.type === "basic"
    ? [credential.username, credential.password]
    : [credential.setting];
}

/** Undefined while it is not set. Some APIs take a key as the username, with no password. */
export function secretOf(credential: Credential): Secret | undefined {
  const values = settingsOf(credential).map(setting);
  if (values.every((value) => value === "")) return undefined;
  const value = values.join(":");
  if (credential.type === "basic") {
    return {
      place: "header",
      name: "Authorization",
      value: `Basic ${Buffer.from(value).toString("base64")}`,
    };
  }
  if (credential.type === "field") return { place: "field", name: credential.name, value };
  if (!/^[\x20-\x7e]+$/.test(value) || (credential.type === "cookie" && value.includes(";"))) {
    throw new StartupError(
      `${credential.setting} holds a character that a request cannot carry. Copy it again.`,
    );
  }
  if (credential.type !== "bearer") return { place: credential.type, name: credential.name, value };
  return {
    place: "header",
    name: "Authorization",
    value: `Bearer ${value.replace(/^Bearer /i, "")}`,
  };
}

/** The secrets of the first alternative whose settings are all there. */
export function chooseSecrets(api: string, alternatives: Credential[][]): Secret[] {
  for (const credentials of alternatives) {
    const secrets = credentials.map(secretOf);
    if (secrets.every((secret) => secret !== undefined)) return secrets;
  }
  const wanted = alternatives.map((each) => [...new Set(each.flatMap(settingsOf))].join(" and "));
  throw new ToolError(
    `This server has no credentials for ${api}, so nothing was sent. Its operator must set ${[...new Set(wanted)].join(", or ")} in its settings and restart it.`,
  );
}

class Placeholder {
  constructor(
    readonly id: string,
    readonly optional: boolean,
  ) {}
}

/** Stands for a credential in a request's path or body. An optional one is left out while unset. */
export function fromCredential(id: string, { optional = false } = {}): unknown {
  return new Placeholder(id, optional);
}

/** A copy of the value, with the secret in place of each `fromCredential`. */
export function fillCredentials(
  value: unknown,
  api: string,
  credentials: Record<string, Credential>,
): unknown {
  const fill = (each: unknown): unknown => fillCredentials(each, api, credentials);
  if (value instanceof Placeholder) {
    const credential = credentials[value.id];
    if (!credential) throw new Error(`${api} has no credential "${value.id}" in src/apis.`);
    return chooseSecrets(api, value.optional ? [[credential], []] : [[credential]])[0]?.value;
  }
  if (value instanceof Styled) {
    return new Styled(fill(value.value), value.style, value.explode, value.allowReserved);
  }
  if (Array.isArray(value)) return value.map(fill);
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;

  const fields = Object.entries(value).map(([name, field]) => [name, fill(field)]);
  // An object that only wraps credentials is left out with them.
  const onlyWraps =
    fields.length > 0 && Object.values(value).every((each) => each instanceof Placeholder);
  if (onlyWraps && fields.every(([, field]) => field === undefined)) return undefined;
  return Object.fromEntries(fields);
}
