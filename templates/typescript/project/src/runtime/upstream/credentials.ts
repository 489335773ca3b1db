import { StartupError, ToolError } from "../errors.js";

/** Where a secret is sent, and the settings that hold it. */
export type Credential =
  | { type: "bearer"; setting: string }
  | { type: "basic"; username: string; password: string }
  | { type: "header" | "query" | "cookie" | "form"; name: string; setting: string };

export interface Secret {
  place: "header" | "query" | "cookie" | "form";
  name: string;
  value: string;
}

/** A shorter value is no secret, and hiding it would damage the text around it. */
const MIN_HIDDEN_LENGTH = 6;

export const setting = (name: string): string => process.env[name]?.trim() ?? "";

function settingsOf(credential: Credential): string[] {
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
    `This server has no credentials for ${api}, so nothing was sent. Its operator must set ${[...new Set(wanted)].join(", or ")} in .env and restart it.`,
  );
}

/** APIs repeat credentials in errors and in links to the next page. */
export function hideSecrets(text: string, credentials: Credential[]): string {
  const secrets = credentials.flatMap((credential) => {
    const sent = secretOf(credential)?.value.replace(/^(Basic|Bearer) /, "") ?? "";
    if (credential.type !== "basic") return [sent];
    return [sent, setting(credential.password) || setting(credential.username)];
  });
  return secrets
    .filter((secret) => secret.length >= MIN_HIDDEN_LENGTH)
    .flatMap((secret) => [
      secret,
      encodeURIComponent(secret),
      JSON.stringify(secret).slice(1, -1),
      secret.replaceAll("/", "\\/"),
    ])
    .reduce((hidden, secret) => hidden.replaceAll(secret, "[hidden]"), text);
}
