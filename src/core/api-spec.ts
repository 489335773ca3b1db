import type { SecretValue, ToolSpec } from "./tool-spec.js";

/** An HTTP API that tools call, in terms that any target language can express. */
export interface ApiSpec {
  /** `[a-z][a-z0-9_]*` */
  name: string;
  title: string;
  /** Operations may have servers of their own. The first is the API's main one. */
  servers: ServerSpec[];
  credentials: CredentialSpec[];
  /** The credentials that every request needs, by id. */
  signIn: string[];
  /** Sent with every request. */
  headers: Record<string, string>;
  /** Carries a key in every request that changes something. */
  idempotencyHeader?: string;
}

export interface ServerSpec {
  name: string;
  setting: string;
  /** The setting's default, with no slash at its end. */
  url: string;
}

export type CredentialSpec = {
  id: string;
  /** Whoever installs the server should be asked for it. */
  required?: boolean;
} & (
  | { type: "bearer"; setting: string }
  | { type: "basic"; username: string; password: string }
  | { type: "header" | "query" | "cookie" | "form"; name: string; setting: string }
  /** Sent where a `SecretValue` names it: in the path, or anywhere in a body. */
  | { type: "field"; name: string; setting: string }
);

export function settingsOf(credential: CredentialSpec): string[] {
  return credential.type === "basic"
    ? [credential.username, credential.password]
    : [credential.setting];
}

export type Location = "path" | "query" | "header" | "cookie";

/** OpenAPI's styles, Swagger's tab-separated one, and `json` for a value sent as JSON text. */
export const styles = [
  "simple",
  "label",
  "matrix",
  "form",
  "spaceDelimited",
  "pipeDelimited",
  "tabDelimited",
  "deepObject",
  "cookie",
  "json",
] as const;

export interface Style {
  style: (typeof styles)[number];
  explode: boolean;
  allowReserved?: boolean;
}

export interface FileSpec {
  /** For a file whose argument names none. */
  mediaType?: string;
  /** The argument may also be a plain value. */
  orValue?: boolean;
}

/** Where one value of a request comes from. */
export type ValueSpec =
  | {
      from: "argument";
      argument: string;
      /** Absent: the place's default. */
      style?: Style;
      file?: FileSpec;
      /** The Content-Type of a multipart field of text. */
      partType?: string;
    }
  | {
      from: "idempotencyKey";
      /** As a UUID, which is random if the tool has no key. */
      uuid: boolean;
    }
  | { from: "secret"; secret: SecretValue }
  | { from: "constant"; value: string };

/** A value under its exact name on the wire. */
export interface Binding {
  name: string;
  value: ValueSpec;
}

export interface RequestSpec {
  server: string;
  method: string;
  /** Holds a `{name}` for each path parameter. */
  path: string;
  parameters: Record<Location, Binding[]>;
  /** Made of one value for each field, or of a single one. */
  body?: {
    mediaType: string;
    /** Of a multipart body: the JSON type that it is sent in while it holds no file. */
    withoutFiles?: string;
    /** Of such a body: the part that holds its JSON beside a file. */
    jsonPart?: string;
    content: Binding[] | ValueSpec;
  };
  /** The path parameters that may be empty. */
  mayBeEmpty: string[];
  /** Whether the tool takes `response_fields`, which picks from a JSON response. */
  picksFields: boolean;
  /** Alternatives, best first; each lists the credentials that it needs. Empty: none are sent. */
  auth: string[][];
  /** Every credential that it may send, those in its path and body too. */
  credentials: string[];
  /** The response headers that the document declares. */
  showHeaders: string[];
}

export interface ApiTool {
  /** Method and path, as in `GET /pets/{id}`: what identifies an operation between imports. */
  operation: string;
  spec: ToolSpec;
  request: RequestSpec;
}
