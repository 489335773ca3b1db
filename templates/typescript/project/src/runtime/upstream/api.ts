import type { Reply } from "../api/content.js";
import type { ToolContext } from "../api/context.js";
import { MidwayError, ToolError } from "../api/errors.js";
import { requestOf } from "../engine/context.js";
import { baseUrlReader } from "./base-url.js";
import { chooseSecrets, type Credential, fillCredentials, secretOf } from "./credentials.js";
import { hider } from "./hide.js";
import { type ApiRequest, asUuid, prepare, type Prepared } from "./request.js";
import type { Answer } from "./answer.js";
import { toJson, toReply } from "./response.js";
import { send } from "./send.js";
import { describeSettings } from "./settings.js";
import { givenEntries } from "./styles.js";

export interface ApiDefinition<Id extends string> {
  /** Names the API in errors. */
  name: string;
  baseUrl: { setting: string; default: string };
  credentials?: Record<Id, Credential>;
  /** The credentials that every request needs, beside its own `auth`. */
  signIn?: readonly NoInfer<Id>[];
  /** Sent with every request, unless it has a value of its own. Never put a secret here. */
  headers?: Record<string, string>;
  /** Each request that changes something gets a key in this header: for a `write`, the same on a retry. */
  idempotencyHeader?: string;
  /** The deadline for one request, with its response: 50 seconds. */
  timeoutSeconds?: number;
}

export interface ApiCall<Id extends string> extends ApiRequest {
  /** Alternatives, best first. The first whose credentials are all set is sent. */
  auth?: Id[][];
  /** Response headers that the model sees, beside those for paging. */
  showHeaders?: string[];
  /** The fields of a JSON response that the model sees, such as `user.login`. All if undefined. */
  fields?: string[];
}

export interface Api<Id extends string> {
  /** The response as a tool's result. */
  call(ctx: ToolContext, request: ApiCall<Id>): Promise<Reply<undefined>>;
  /**
   * The response parsed, for a tool that shapes its own result. Undefined if it has no body.
   * A number that JavaScript would round, such as a 64-bit id, is a string.
   */
  json(ctx: ToolContext, request: ApiCall<Id>): Promise<unknown>;
}

const SAFE_METHODS = ["GET", "HEAD", "OPTIONS", "QUERY"];

/** How many requests of a keyed call have changed something, or still may. */
const changeCounts = new WeakMap<ToolContext, number>();

/** Once one request may have made its change, another's refusal no longer means "nothing happened". */
async function countingChanges(
  ctx: ToolContext,
  method: string,
  request: () => Promise<Answer>,
): Promise<Answer> {
  if (ctx.idempotencyKey === undefined) return request();
  const own = SAFE_METHODS.includes(method) ? 0 : 1;
  changeCounts.set(ctx, (changeCounts.get(ctx) ?? 0) + own);
  try {
    return await request();
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    changeCounts.set(ctx, changeCounts.get(ctx)! - own);
    if (changeCounts.get(ctx) === 0) throw error;
    throw new MidwayError(
      `This call may have made a change already: check before you repeat it. Another of its requests failed: ${error.message}`,
    );
  }
}

/** How many keys a call has made. Each of its requests needs another. */
const keyCounts = new WeakMap<ToolContext, number>();

function nextKey(ctx: ToolContext): string {
  keyCounts.set(ctx, (keyCounts.get(ctx) ?? 0) + 1);
  return asUuid(ctx.idempotencyKey && `${ctx.idempotencyKey} ${keyCounts.get(ctx)}`);
}

function maxResultChars(ctx: ToolContext): number {
  const { engine, name } = requestOf(ctx);
  return engine.tools.get(name)?.definition.maxResultChars ?? engine.settings.MCP_MAX_RESULT_CHARS;
}

/** A wrong setting stops the start. A missing credential fails only the calls that need it. */
export function defineApi<Id extends string = never>(definition: ApiDefinition<Id>): Api<Id> {
  const { name: api, signIn = [], idempotencyHeader, timeoutSeconds = 50 } = definition;
  const credentials: Credential[] = Object.values(definition.credentials ?? {});
  const hide = hider(credentials);
  const baseUrl = baseUrlReader(definition);
  // These throw if a setting is malformed.
  baseUrl();
  credentials.forEach(secretOf);
  describeSettings(definition, credentials);

  function headersFor(ctx: ToolContext, { method, headers }: ApiRequest): ApiRequest["headers"] {
    const needsKey = idempotencyHeader && !SAFE_METHODS.includes(method);
    return {
      ...definition.headers,
      ...(needsKey && { [idempotencyHeader]: nextKey(ctx) }),
      ...Object.fromEntries(givenEntries(headers)),
    };
  }

  async function answerTo(ctx: ToolContext, { auth, ...request }: ApiCall<Id>): Promise<Answer> {
    const alternatives = (auth?.length ? auth : [[]]).map((ids) =>
      [...ids, ...signIn].map((id) => definition.credentials![id]),
    );
    const filled = fillCredentials(request, api, definition.credentials ?? {}) as ApiRequest;
    const headers = headersFor(ctx, filled);
    let prepared: Prepared;
    try {
      prepared = prepare(baseUrl(), { ...filled, headers }, chooseSecrets(api, alternatives));
    } catch (error) {
      throw error instanceof URIError
        ? new ToolError("An argument is not well-formed Unicode text.")
        : error;
    }
    const { method, path } = request;
    const changes = ctx.idempotencyKey !== undefined || !SAFE_METHODS.includes(method);
    const answer = await send(prepared, { api, changes, signal: ctx.signal, timeoutSeconds, hide });
    ctx.log.debug({ api, method, path, status: answer.status }, "upstream");
    return answer;
  }

  const answer = (ctx: ToolContext, request: ApiCall<Id>): Promise<Answer> =>
    countingChanges(ctx, request.method, () => answerTo(ctx, request));
  return {
    async call(ctx, request) {
      const fields = "fields" in request ? (request.fields ?? []) : undefined;
      const showing = { hide, maxChars: maxResultChars(ctx), showHeaders: request.showHeaders };
      return toReply(await answer(ctx, request), { ...showing, fields });
    },
    json: async (ctx, request) => toJson(await answer(ctx, request), hide),
  };
}
