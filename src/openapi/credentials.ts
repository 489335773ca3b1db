import type { CredentialSpec } from "../core/api-spec.js";
import { asList, asObject, type JsonObject } from "../core/json.js";
import { snakeCase } from "../core/names.js";
import type { Field } from "../core/tool-spec.js";
import { type Body, FORM_TYPE } from "./body.js";
import type { Document } from "./document.js";
import { HTTP_TOKEN, type Input } from "./inputs.js";
import { shown, text, Unimportable } from "./json.js";
import type { Operation } from "./operations.js";
import {
  type Circumstances,
  type Claim,
  isAboutSigningIn,
  isSecretField,
  isSecretParameter,
  splitField,
  withoutSecrets,
} from "./secrets.js";

type NamedCredential = Extract<CredentialSpec, { name: string }>;

export interface Split {
  /** Those that are secrets are gone, or have a `secret`. */
  inputs: Input[];
  auth: string[][];
  credentials: string[];
}

/** The API's credentials: its security schemes, and secrets that it declares as plain parameters. */
export class Credentials {
  private readonly all = new Map<string, CredentialSpec>();
  private readonly schemes = new Map<string, CredentialSpec | undefined>();
  readonly used = new Set<CredentialSpec>();
  /** Names of the parameters that became settings although no scheme declares them. */
  readonly guessed = new Set<string>();

  /** Schemes that are declared although no operation is said to need any. */
  readonly unattached: CredentialSpec[] = [];

  /** What the importer's user gave in place of the document's schemes. Every request sends these. */
  readonly signIn: CredentialSpec[];

  constructor(
    private readonly document: Document,
    operations: Operation[],
    private readonly apiName: string,
    /** Starts the name of each setting. */
    private readonly prefix: string,
    givenSchemes: JsonObject[] = [],
  ) {
    this.signIn = [...new Set(givenSchemes.map((scheme) => this.fromScheme(scheme)!))];
    for (const credential of this.signIn) this.used.add(credential);
    const { components, securityDefinitions } = document.root;
    for (const [name, node] of Object.entries(
      asObject(asObject(components).securitySchemes ?? securityDefinitions),
    )) {
      try {
        this.schemes.set(name, this.fromScheme(document.resolve(node)));
      } catch (error) {
        // Each operation that needs this scheme reports it.
        if (!(error instanceof Unimportable)) throw error;
      }
    }
    const attaches = ({ node }: Operation): boolean => asList(node.security).length > 0;
    const asksForNone = document.root.security === undefined && !operations.some(attaches);
    if (asksForNone && this.signIn.length === 0) {
      this.unattached.push(...this.all.values());
    }
  }

  private fromScheme({ type, scheme, name, in: place }: JsonObject): CredentialSpec | undefined {
    const kind = shown(type === "http" ? scheme : type).toLowerCase();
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

  /** `words` name the setting, if the name on the wire does not. */
  private named(type: NamedCredential["type"], name: string, words = name): CredentialSpec {
    const stem = snakeCase(words).replace(/^x_/, "") || "key";
    // Of the API pets, the key `pets_key` is just the key.
    const short = stem.replace(new RegExp(`^${this.apiName}_`), "");
    return this.add({
      id: `${type}_${stem}`,
      type,
      name,
      setting: `${this.prefix}_${short.toUpperCase()}`,
    });
  }

  /** A secret that no scheme declares. */
  private guess(type: NamedCredential["type"], name: string, words?: string): CredentialSpec {
    this.guessed.add(name);
    return this.named(type, name, words);
  }

  private add(credential: CredentialSpec): CredentialSpec {
    const known = this.all.get(credential.id);
    // Fields that are spelled differently, as `clientSecret` and `client_secret` are, share one.
    const isNamed = "name" in credential && credential.type !== "field";
    if (known && isNamed && !standsFor(known, credential.type, credential.name)) {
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
  split(operation: Operation, parameters: Input[], body?: Body): Split {
    const alternatives = this.declaredFor(operation);
    const secured = alternatives.some((needs) => needs.length > 0);
    const circumstances = { method: operation.method, path: operation.path, secured };
    const isFormField = (input: Input): boolean =>
      input.in === "body" && !body!.whole && FORM_TYPE.test(body!.mediaType);

    const inFields = new Set<CredentialSpec>();
    const asField = (name: string, words?: string): string => {
      const credential = this.guess("field", name, words);
      inFields.add(credential);
      return credential.id;
    };
    const claim: Claim = (field, siblings, parents) =>
      isSecretField(field, siblings, circumstances)
        ? asField(field.name, wordsFor(field, parents, circumstances))
        : undefined;

    const inputs: Input[] = [];
    for (const input of [...parameters, ...(body?.inputs ?? [])]) {
      const { name, shape } = input;
      if (input.in === "path") {
        const isSecret = isSecretParameter(input, circumstances);
        const secret = isSecret ? { credential: asField(name), optional: false } : undefined;
        inputs.push({ ...input, secret });
      } else if (input.in !== "body" || isFormField(input)) {
        const isSecret =
          input.in === "body"
            ? isSecretField(input, body!.inputs, circumstances)
            : isSecretParameter(input, circumstances);
        if (this.joinAuth(alternatives, input, isSecret, circumstances)) continue;
        inputs.push({
          ...input,
          shape: input.in === "body" ? withoutSecrets(shape, [name], claim) : shape,
        });
      } else if (body!.whole) {
        inputs.push({ ...input, shape: withoutSecrets(shape, [], claim) });
      } else {
        inputs.push({ ...input, ...splitField(input, body!.inputs, [], claim) });
      }
    }

    const all = new Set([...alternatives.flat(), ...inFields]);
    for (const credential of all) this.used.add(credential);
    const own = alternatives.map((needs) => needs.filter((each) => !this.signIn.includes(each)));
    return { inputs, auth: ranked(own), credentials: [...all].map(({ id }) => id) };
  }

  /** The sets of credentials that the operation accepts. An empty one is anonymous access. */
  private declaredFor({ node }: Operation): CredentialSpec[][] {
    if (this.signIn.length > 0) return [this.signIn];
    if (node.security === undefined && this.unattached.length > 0)
      return asManyAsSet(this.unattached);
    const declared = asList(node.security ?? this.document.root.security).map((each) =>
      Object.keys(asObject(each)),
    );
    const alternatives = declared
      .map((names) => names.map((name) => this.schemeNamed(name)))
      .filter((needs): needs is CredentialSpec[] => !needs.includes(undefined));
    if (declared.length > 0 && alternatives.length === 0) {
      throw new Unimportable(
        `its security scheme ${declared.flat().join(", ")} is undeclared, or not bearer, basic, OAuth or an API key`,
      );
    }
    return alternatives.length > 0 ? alternatives : [[]];
  }

  /** OpenAPI 3.2 may name a scheme by a reference. */
  private schemeNamed(name: string): CredentialSpec | undefined {
    return (
      this.schemes.get(name) ?? this.schemes.get(name.replace("#/components/securitySchemes/", ""))
    );
  }

  /** Adds a parameter or form field to the alternatives if it is a credential, and says if so. */
  private joinAuth(
    alternatives: CredentialSpec[][],
    input: Input,
    isSecret: boolean,
    circumstances: Circumstances,
  ): boolean {
    const place = input.in === "body" ? "form" : (input.in as "header" | "query" | "cookie");
    if (alternatives.flat().some((each) => standsFor(each, place, input.name))) return true;
    const scheme = [...this.schemes.values()].find(
      (each) => each && "name" in each && standsFor(each, place, input.name),
    );
    if (!scheme && !isSecret) return false;

    const words = place === "form" ? wordsFor(input, [], circumstances) : input.name;
    const credential = scheme ?? this.guess(place, input.name, words);
    // An optional token beside a security scheme is the same token, sent in a worse place.
    if (input.optional && circumstances.secured && /token$/i.test(input.name)) return true;
    const withIt = alternatives.map((needs) => [...needs, credential]);
    alternatives.splice(0, input.optional && alternatives.length < 8 ? 0 : Infinity, ...withIt);
    return true;
  }
}

/**
 * In a request that is signed in anyway, a body's secret may be another service's. Its setting
 * then has a name of its own, so that the API's own key is never sent in its place.
 */
function wordsFor({ name, shape }: Field, parents: string[], { secured }: Circumstances): string {
  const isCargo = secured && !(parents.length === 0 && isAboutSigningIn(shape));
  return [...(isCargo ? ["body"] : []), ...parents, name].join(" ");
}

/** Alternatives that send credentials together if they are all set, else one, else none. */
function asManyAsSet(credentials: CredentialSpec[]): CredentialSpec[][] {
  // These share one header.
  const rivals = credentials.filter((each) => standsFor(each, "header", "authorization"));
  const keys = credentials.filter((each) => !rivals.includes(each));
  const together = [...rivals.map((each) => [each, ...keys]), keys];
  return [...together, ...credentials.map((each) => [each]), []];
}

/** Anonymous access comes last, so that credentials are sent whenever they are set. */
function ranked(alternatives: CredentialSpec[][]): string[][] {
  const ids = alternatives.map((needs) => [...new Set(needs.map(({ id }) => id))]);
  const distinct = [...new Map(ids.map((needs) => [needs.join(), needs])).values()];
  const signed = distinct.filter((needs) => needs.length > 0);
  return signed.length > 0 && signed.length < distinct.length ? [...signed, []] : signed;
}

function standsFor(credential: CredentialSpec, place: string, name: string): boolean {
  if (!("name" in credential)) return place === "header" && name.toLowerCase() === "authorization";
  if (credential.type !== place) return false;
  return place === "header"
    ? credential.name.toLowerCase() === name.toLowerCase()
    : credential.name === name;
}
