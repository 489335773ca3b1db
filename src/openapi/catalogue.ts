import { type ApiSpec, type ApiTool, settingsOf } from "../core/api-spec.js";
import { asObject } from "../core/json.js";
import type { Field, Shape } from "../core/tool-spec.js";
import { type Additions, NO_ADDITIONS, schemesOf } from "./additions.js";
import { Credentials } from "./credentials.js";
import type { Document } from "./document.js";
import { Unimportable } from "./json.js";
import { toolNames } from "./names.js";
import { type Operation, type Skipped, withParents } from "./operations.js";
import { prose } from "./prose.js";
import { declaredServer } from "./servers.js";
import { toTool } from "./tool.js";

export interface Entry extends ApiTool {
  id?: string;
  tags: string[];
  /** The name that the tool would have had, had it been short enough and free. */
  renamedFrom?: string;
  /** About how much of a model's context its listing takes. */
  tokens: number;
}

/** An operation that gives no tool. It can still be selected, to be told why. */
export interface Failure extends Skipped {
  id?: string;
  tags?: string[];
}

export interface Catalogue {
  api: ApiSpec;
  entries: Entry[];
  failures: Failure[];
  /** Parameters that became settings although no security scheme declares them. */
  guessedSecrets: string[];
  /** Settings of schemes that the document declares and asks for nowhere. */
  optionalSettings: string[];
}

export interface Naming {
  apiName: string;
  /** Starts the name of each setting. */
  prefix: string;
  servers: Map<string, ApiSpec["servers"][number]>;
  maxLength: number;
  isTaken(name: string): boolean;
  /** The names that earlier imports gave, by operation. */
  known: Map<string, string>;
}

export const titleOf = (document: Document): string =>
  prose([asObject(document.root.info).title], 100).replace(/\s+/g, " ") || "The API";

/** Converts every operation, chosen or not, so that a later import finds the same names. */
export function catalogueOf(
  document: Document,
  operations: Operation[],
  naming: Naming,
  additions: Additions = NO_ADDITIONS,
): Catalogue {
  const { apiName, prefix, servers, maxLength, isTaken, known } = naming;
  const credentials = new Credentials(document, operations, apiName, prefix, schemesOf(additions));
  const entries: Entry[] = [];
  const failures: Failure[] = [];
  for (const [operation, { name: fresh, plain }] of toolNames(operations, maxLength, isTaken)) {
    const name = known.get(operation.key) ?? fresh;
    const about = { id: operation.id, tags: withParents(operation.tags, document) };
    try {
      const server = servers.get(declaredServer(document, operation))!.name;
      const tool = toTool(document, operation, { name, server, credentials, additions });
      entries.push({
        ...tool,
        ...about,
        renamedFrom: name === plain ? undefined : plain,
        tokens: estimateTokens(tool),
      });
    } catch (error) {
      if (!(error instanceof Unimportable)) throw error;
      failures.push({ operation: operation.key, reason: error.message, ...about });
    }
  }
  const api = {
    name: apiName,
    title: titleOf(document),
    servers: [...servers.values()],
    credentials: [...credentials.used],
    signIn: credentials.signIn.map(({ id }) => id),
    headers: additions.headers,
    idempotencyHeader: additions.idempotencyHeader,
  };
  const optionalSettings = credentials.unattached.flatMap(settingsOf);
  return { api, entries, failures, guessedSecrets: [...credentials.guessed], optionalSettings };
}

/** The length of the tool's JSON in `tools/list`, at four characters a token. */
function estimateTokens({ spec, request }: ApiTool): number {
  const frame = (spec.effect === "write" ? 440 : 190) + (request.picksFields ? 140 : 0);
  return Math.round(
    (frame + spec.name.length + spec.description.length + fieldsLength(spec.input)) / 4,
  );
}

function fieldsLength(fields: Field[]): number {
  return fields.reduce(
    (sum, { name, shape, optional }) =>
      sum + (name.length + 4) * (optional ? 1 : 2) + shapeLength(shape),
    0,
  );
}

/** The keys of a shape that add nothing to its listing. */
const UNLISTED = /^(wide|binary|encoded|unlisted|inUnion|secrets)$/;
/** What "or a string of digits" adds. */
const WIDE_LENGTH = 60;
/** "Any value" is listed as a choice of every type. */
const ANY_LENGTH = 250;
/** The words `properties` and `additionalProperties`. */
const OBJECT_LENGTH = 45;

function shapeLength(shape: Shape): number {
  const {
    fields = [],
    options = [],
    items,
    rest,
    example: _example,
    ...own
  } = shape as Shape & {
    fields?: Field[];
    options?: Shape[];
    items?: Shape;
    rest?: Shape;
  };
  const children = [...options, items, rest?.type === "any" ? undefined : rest].filter(
    (child) => child !== undefined,
  );
  return children.reduce(
    (sum, child) => sum + 10 + shapeLength(child),
    JSON.stringify(own, (key, value: unknown) => (UNLISTED.test(key) ? undefined : value)).length +
      ("wide" in own && own.wide === "listed" ? WIDE_LENGTH : 0) +
      (shape.type === "any" ? ANY_LENGTH : 0) +
      (shape.type === "object" ? OBJECT_LENGTH : 0) +
      fieldsLength(fields),
  );
}
