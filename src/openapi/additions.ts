// What the importer's user tells of an API that its document omits, once for all its tools.
import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import { HTTP_TOKEN } from "./inputs.js";

export interface Additions {
  /** As typed after --credential, such as `bearer` or `header:X-API-Key`. */
  credentials: string[];
  headers: Record<string, string>;
  idempotencyHeader?: string;
}

export const NO_ADDITIONS: Additions = { credentials: [], headers: {} };

const SET_BY_REQUEST =
  /^(connection|content-(length|type)|expect|host|keep-alive|te|transfer-encoding|upgrade)$/i;
const SECRET_HEADER =
  /authorization|cookie|secret|password|token|(api|access|app(lication)?|auth|client|license|private|subscription)[-_]?key|(^|[-_])(auth|authentication|credentials?|jwt)$/i;
const SECRET_VALUE = /^(bearer|basic|bot|token) \S{6,}$/i;
const IDEMPOTENCY_HEADER = /idempoten/i;

const isAuthorization = (name: unknown): boolean => /^authorization$/i.test(String(name));

/** Checks the flags. No error repeats a value, which may be a secret. */
export function additionsFrom(credentials: string[] = [], headers: string[] = []): Additions {
  const inAuthorization = credentials
    .map(schemeOf)
    .filter(
      ({ type, in: place, name }) =>
        type === "http" || (place === "header" && isAuthorization(name)),
    );
  if (new Set(inAuthorization.map(({ scheme }) => scheme)).size > 1) {
    throw new UsageError(
      "Every --credential is sent with each request, and two of these need the Authorization header. Give one of them.",
    );
  }
  const additions: Additions = { credentials, headers: {} };
  for (const header of headers) {
    const [name = "", value] = header.split(/:(.*)/s).map((part) => part.trim());
    if (!HTTP_TOKEN.test(name) || /[^ -~]/.test(value ?? "")) {
      throw new UsageError('--header takes "NAME: VALUE" in ASCII, such as "X-Api-Version: 2".');
    }
    if (SET_BY_REQUEST.test(name)) throw new UsageError(`Each request sets ${name} itself.`);
    if (setsHeader(additions, name)) throw new UsageError(`--header ${name} is given twice.`);
    if (IDEMPOTENCY_HEADER.test(name)) {
      if (value) {
        throw new UsageError(
          `With a fixed ${name}, the API would take every change for a repeat of the first. Give --header ${name} without a value, and each call gets its own.`,
        );
      }
      additions.idempotencyHeader = name;
    } else if (SECRET_HEADER.test(name) || SECRET_VALUE.test(value ?? "")) {
      const flag =
        isAuthorization(name) && /^bearer /i.test(value ?? "") ? "bearer" : `header:${name}`;
      throw new UsageError(
        `A --header is written into the source, and ${name} holds a secret. Give --credential ${flag} instead, and put the value in the setting that the import names.`,
      );
    } else if (value) {
      additions.headers = { ...additions.headers, [name]: value };
    } else {
      throw new UsageError(`The header needs a value: --header "${name}: VALUE".`);
    }
  }
  return additions;
}

/** The security scheme that a --credential stands for. */
function schemeOf(credential: string): JsonObject {
  const [kind = "", name] = credential.split(/:(.*)/s).map((part) => part.trim());
  const type = kind.toLowerCase();
  if (["bearer", "basic"].includes(type) && name === undefined)
    return { type: "http", scheme: type };
  if (["header", "query", "cookie"].includes(type) && name && HTTP_TOKEN.test(name)) {
    return { type: "apiKey", in: type, name };
  }
  throw new UsageError(
    "--credential takes bearer, basic, header:NAME, query:NAME or cookie:NAME. The secret itself goes in a setting, which the import names.",
  );
}

export const schemesOf = ({ credentials }: Additions): JsonObject[] => credentials.map(schemeOf);

export function setsHeader({ headers, idempotencyHeader = "" }: Additions, name: string): boolean {
  const names = [...Object.keys(headers), idempotencyHeader];
  return names.some((each) => each.toLowerCase() === name.toLowerCase());
}

/** A later import need not repeat the flags of an earlier one. */
export function joined(earlier: Additions = NO_ADDITIONS, later: Additions): Additions {
  return {
    credentials: later.credentials.length > 0 ? later.credentials : earlier.credentials,
    headers: { ...earlier.headers, ...later.headers },
    idempotencyHeader: later.idempotencyHeader ?? earlier.idempotencyHeader,
  };
}

/** The members of an `ApiSpec` that differ between the two. */
export function changedMembers(earlier: Additions = NO_ADDITIONS, later: Additions): string[] {
  const members = {
    signIn: "credentials",
    headers: "headers",
    idempotencyHeader: "idempotencyHeader",
  } as const;
  return Object.entries(members).flatMap(([member, key]) =>
    isDeepStrictEqual(earlier[key], later[key]) ? [] : member,
  );
}
