// Tells the secrets that a document declares as plain values from data that only looks like them.
import { snakeCase } from "../core/names.js";
import type { Field, SecretField, SecretValue, Shape } from "../core/tool-spec.js";
import type { Input } from "./inputs.js";
import { mayBeText } from "./shapes.js";

/** What decides whether a value of this operation is the server's own secret. */
export interface Circumstances {
  method: string;
  path: string;
  /** Whether a security scheme signs the request in. */
  secured: boolean;
}

const APP_SECRET = /^(x_)?(client|app|application|consumer|api)_?secret(_key)?$/;
const API_KEY = /^(x_)?(api_?(key|token)|secret_key)$/;
const SIGN_IN_TOKEN = /^(x_)?(access|auth|private|bot)_token$/;
const ABOUT_SIGNING_IN =
  /\bauth(entication|enticates?)?\b|\b(authorization|api|bot) (key|token)\b/i;
/** As in `DELETE /api-keys/{api_key}`, where the key is what the operation acts on. */
const KEY_COLLECTION = /(keys|tokens|secrets|credentials)(\/|$)/i;
/** The same for a body's token, as in `POST /oauth/revoke`. */
const ACTS_ON_TOKEN = /\/(tokens?|grants?|revoke|introspect)(\/|$)/i;

export const isAboutSigningIn = ({ description = "" }: Shape): boolean =>
  ABOUT_SIGNING_IN.test(description);

const isSecretName = (stem: string): boolean =>
  [APP_SECRET, API_KEY, SIGN_IN_TOKEN].some((pattern) => pattern.test(stem));

/** A bare `token` may be a page's cursor or a thing's id: there, the description decides. */
export function isSecretParameter({ name, in: place, shape }: Input, { path }: Circumstances) {
  const stem = snakeCase(name);
  if (place === "path") {
    const before = path.slice(0, path.indexOf(`{${name}}`));
    if (KEY_COLLECTION.test(before)) return false;
    return isSecretName(stem) || (/^(token|key)$/.test(stem) && isAboutSigningIn(shape));
  }
  if (stem === "token") return place === "header" || isAboutSigningIn(shape);
  return isSecretName(stem) || /^(x_)?authorization$/.test(stem);
}

export function isSecretField(
  { name, shape, optional }: Field,
  siblings: { name: string }[],
  { method, path, secured }: Circumstances,
): boolean {
  if (!mayBeText(shape)) return false;
  const stem = snakeCase(name);
  if (stem === "secret") {
    return !secured && siblings.some((each) => /^(client|app)_id$/.test(snakeCase(each.name)));
  }
  if (stem === "token") return isAboutSigningIn(shape) && !KEY_COLLECTION.test(path);
  if (!isSecretName(stem) && stem !== "refresh_token") return false;
  if (SIGN_IN_TOKEN.test(stem) && ACTS_ON_TOKEN.test(path)) return false;
  if (!secured) return true;

  // The request is signed in already, so this may be data. Sent with every update, a setting
  // would overwrite what the API has stored.
  if (optional && (method === "PUT" || method === "PATCH")) return false;
  if (APP_SECRET.test(stem)) return true;
  return !KEY_COLLECTION.test(path) && (API_KEY.test(stem) || isAboutSigningIn(shape));
}

/** Gives the id of the credential for a field at this place in the body, if it is a secret. */
export type Claim = (field: Field, siblings: Field[], parents: string[]) => string | undefined;

/** The shape with its secrets, at any depth, moved from `fields` to `secrets`. */
export function withoutSecrets(shape: Shape, parents: string[], claim: Claim): Shape {
  const below = (child: Shape): Shape => withoutSecrets(child, parents, claim);
  if (shape.type === "array") return { ...shape, items: below(shape.items) };
  if (shape.type === "union") return { ...shape, options: shape.options.map(below) };
  if (shape.type !== "object") return shape;

  const fields: Field[] = [];
  const secrets: SecretField[] = [];
  for (const field of shape.fields) {
    const split = splitField(field, shape.fields, parents, claim);
    if ("secret" in split) secrets.push({ name: field.name, value: split.secret });
    else fields.push({ ...field, shape: split.shape });
  }
  const rest = shape.rest && below(shape.rest);
  return { ...shape, fields, rest, ...(secrets.length > 0 && { secrets }) };
}

/** What the model is still asked for, or else the secret that stands for the whole field. */
export function splitField(
  field: Field,
  siblings: Field[],
  parents: string[],
  claim: Claim,
): { shape: Shape } | { secret: SecretValue } {
  const credential = claim(field, siblings, parents);
  if (credential) return { secret: { credential, optional: field.optional } };
  const shape = withoutSecrets(field.shape, [...parents, field.name], claim);
  if (shape.type !== "object" || !shape.secrets) return { shape };
  if (shape.fields.length > 0 || shape.rest || shape.unlisted) return { shape };
  const secret = { fields: shape.secrets };
  return { secret: field.optional ? asOptional(secret) : secret };
}

function asOptional(secret: SecretValue): SecretValue {
  if ("credential" in secret) return { ...secret, optional: true };
  return { fields: secret.fields.map(({ name, value }) => ({ name, value: asOptional(value) })) };
}
