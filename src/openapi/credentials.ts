import type { CredentialSpec } from "../core/api-spec.js";
import { snakeCase } from "../core/names.js";
import type { Document } from "./document.js";
import { HTTP_TOKEN, type Input } from "./inputs.js";
import { type Json, list, object, text, Unimportable } from "./json.js";

const SECRET_NAME =
  /^(x_)?(authorization|api_?(key|token|secret)|(access|auth|private)_token|client_secret)$/;

/** The API's credentials: its security schemes, and secrets that it declares as plain parameters. */
export class Credentials {
  private readonly all = new Map<string, CredentialSpec>();
  private readonly schemes = new Map<string, CredentialSpec | undefined>();
  readonly used = new Set<CredentialSpec>();
  /** Names of the parameters that became settings although no scheme declares them. */
  readonly guessed = new Set<string>();

  constructor(
    private readonly document: Document,
    private readonly prefix: string,
  ) {
    const { components, securityDefinitions } = document.root;
    for (const [name, node] of Object.entries(
      object(object(components).securitySchemes ?? securityDefinitions),
    )) {
      try {
        this.schemes.set(name, this.fromScheme(document.resolve(node)));
      } catch (error) {
        // Each operation that needs this scheme reports it.
        if (!(error instanceof Unimportable)) throw error;
      }
    }
  }

  private fromScheme({ type, scheme, name, in: place }: Json): CredentialSpec | undefined {
    const kind = String(type === "http" ? scheme : type).toLowerCase();
    if (kind === "basic") {
      return this.add({
        id: "basic",
        type: "basic",
        username: `${this.prefix}_USERNAME`,
        password: `${this.prefix}_PASSWORD`,
      });
    }
    // The user gets an OAuth token elsewhere; it is sent like any other.
    if (["bearer", "oauth2", "openidconnect"].includes(kind)) {
      return this.add({ id: "bearer", type: "bearer", setting: `${this.prefix}_TOKEN` });
    }
    const key = text(name);
    if (kind !== "apikey" || !key) return undefined;
    const valid =
      place === "query" || ((place === "header" || place === "cookie") && HTTP_TOKEN.test(key));
    return valid ? this.named(place, key) : undefined;
  }

  private named(type: "header" | "query" | "cookie" | "form", name: string): CredentialSpec {
    const stem = snakeCase(name).replace(/^x_/, "") || "key";
    const short = stem.startsWith(`${this.prefix.toLowerCase()}_`)
      ? stem.slice(this.prefix.length + 1)
      : stem;
    return this.add({
      id: `${type}_${stem}`,
      type,
      name,
      setting: `${this.prefix}_${short.toUpperCase()}`,
    });
  }

  private add(credential: CredentialSpec): CredentialSpec {
    const known = this.all.get(credential.id);
    if (known && "name" in credential && !standsFor(known, credential.type, credential.name)) {
      return this.add({
        ...credential,
        id: `${credential.id}_2`,
        setting: `${credential.setting}_2`,
      });
    }
    if (!known) this.all.set(credential.id, credential);
    return known ?? credential;
  }

  /** Takes the secrets out of an operation's inputs, and says which credentials it needs. */
  split(
    security: unknown,
    inputs: Input[],
    isForm: boolean,
  ): { inputs: Input[]; auth: string[][] } {
    const declared = list(security ?? this.document.root.security).map((each) =>
      Object.keys(object(each)),
    );
    const alternatives = declared
      .map((names) => names.map((name) => this.schemes.get(name)))
      .filter((needs): needs is CredentialSpec[] => !needs.includes(undefined));
    if (declared.length > 0 && alternatives.length === 0) {
      throw new Unimportable(
        `its security scheme ${declared.flat().join(", ")} is undeclared, or not bearer, basic, OAuth or an API key`,
      );
    }
    if (alternatives.length === 0) alternatives.push([]);
    const secured = alternatives.some((needs) => needs.length > 0);

    const kept: Input[] = [];
    for (const input of inputs) {
      const place = input.in === "body" ? "form" : input.in;
      if (place === "path" || (place === "form" && !isForm)) {
        kept.push(input);
        continue;
      }
      const sentAnyway = (needs: CredentialSpec[]) =>
        needs.some((each) => standsFor(each, place, input.name));
      if (alternatives.some(sentAnyway)) continue;
      const scheme = [...this.schemes.values()].find(
        (each) => each && "name" in each && standsFor(each, place, input.name),
      );
      if (!scheme && !looksSecret(input)) {
        kept.push(input);
        continue;
      }
      const credential = scheme ?? this.named(place, input.name);
      if (!scheme) this.guessed.add(input.name);
      // An optional token beside a security scheme is the same token, sent in a worse place.
      if (input.optional && secured && /token$/i.test(input.name)) continue;
      const withIt = alternatives.map((needs) => [...needs, credential]);
      alternatives.splice(0, input.optional && alternatives.length < 8 ? 0 : Infinity, ...withIt);
    }

    for (const credential of alternatives.flat()) this.used.add(credential);
    const ids = alternatives.map((needs) => [...new Set(needs.map(({ id }) => id))]);
    const distinct = [...new Map(ids.map((needs) => [needs.join(), needs])).values()];
    // Anonymous access comes last, so that credentials are sent whenever they are set.
    const auth = [
      ...distinct.filter((needs) => needs.length > 0),
      ...distinct.filter((needs) => needs.length === 0),
    ];
    return { inputs: kept, auth: auth[0]!.length > 0 ? auth : [] };
  }
}

function standsFor(credential: CredentialSpec, place: string, name: string): boolean {
  if (!("name" in credential)) return place === "header" && name.toLowerCase() === "authorization";
  if (credential.type !== place) return false;
  return place === "header"
    ? credential.name.toLowerCase() === name.toLowerCase()
    : credential.name === name;
}

/** A bare `token` may be a page's cursor, and a form's key may be data: there, the text decides. */
function looksSecret({ name, in: place, shape }: Input): boolean {
  const stem = snakeCase(name);
  if (stem !== "token" && !SECRET_NAME.test(stem)) return false;
  if (place === "header" || (stem !== "token" && place !== "body")) return true;
  return /\bauth(entication|orization)?\b/i.test(shape.description ?? "");
}
