// Imported tools in this process: their generated source, run by the runtime against a mock.
import { randomUUID } from "node:crypto";
import { onTestFinished, vi } from "vitest";
import { z } from "zod";
import { identifier } from "../../src/targets/typescript/identifiers.js";
import { requestSource } from "../../src/targets/typescript/openapi/request.js";
import { zodInput } from "../../src/targets/typescript/zod.js";
import { contextFor } from "../../templates/typescript/project/src/runtime/engine/context.js";
import * as upstream from "../../templates/typescript/project/src/runtime/upstream/index.js";
import { testClient } from "../runtime/support.js";
import { convert, mock, openapi } from "./support.js";

export function evaluate(source, scope = {}) {
  const all = { z, ...upstream, ...scope };
  return new Function(...Object.keys(all), `return ${source}`)(...Object.values(all));
}

/** The `ctx` of a call, for a test that uses an API's client without a server. */
export function context({ signal, maxChars = 40_000, idempotencyKey } = {}) {
  const engine = {
    tools: new Map(),
    settings: { MCP_MAX_RESULT_CHARS: maxChars },
    log: { child: () => ({ debug() {} }) },
    additions: { context: [] },
  };
  return contextFor({ engine, caller: {}, client: {} }, { signal }, { idempotencyKey });
}

export function stubEnv(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Serves the tool of one operation. Settings start with `PETS_`. */
export async function serve(operation, { at = "post /a", env = {}, additions, ...more } = {}) {
  stubEnv(env);
  const [method, path] = at.split(" ");
  const remote = await mock();
  const document = openapi({ [path]: { [method]: operation } }, more);
  const {
    api: spec,
    entries,
    reasons,
  } = await convert(document, { baseUrl: remote.url, additions });
  if (entries.length === 0) throw new Error(Object.values(reasons).join());
  const api = upstream.defineApi({
    name: spec.title,
    baseUrl: { setting: spec.servers[0].setting, default: spec.servers[0].url },
    credentials: Object.fromEntries(spec.credentials.map((each) => [identifier(each.id), each])),
    signIn: spec.signIn.map(identifier),
    headers: spec.headers,
    idempotencyHeader: spec.idempotencyHeader,
  });
  const [{ spec: tool, request }] = entries;
  const source = requestSource(request, tool, new Set());
  const definition = {
    name: "imported",
    description: tool.description,
    effect: tool.effect,
    input: evaluate(zodInput(entries[0], new Set())),
    run: (input, ctx) => api.call(ctx, evaluate(source, { input, ctx })),
  };
  const client = await testClient({ tools: [definition] });
  const [{ inputSchema }] = (await client.listTools()).tools;
  const { idempotency_key: keyed, response_fields: _fields, ...listed } = inputSchema.properties;

  async function call(args = {}) {
    const key = keyed && { idempotency_key: randomUUID() };
    const result = await client.callTool({ name: "imported", arguments: { ...key, ...args } });
    return { ...result, text: result.content.flatMap((block) => block.text ?? []).join("\n") };
  }
  /** The request that the call sends, with its body as `text`. */
  async function sent(args) {
    const { isError, text } = await call(args);
    if (isError) throw new Error(text);
    const received = remote.requests.at(-1);
    return { ...received, text: String(received.body) };
  }
  return { remote, listed, call, sent, credentials: spec.credentials };
}
