// A call through call_read_tool or call_write_tool is rewritten into a call by the tool's own name
// before the engine sees it. So it is the same call, with the same checks, keys, tasks and log line.
import { z } from "zod";
import { ToolError } from "../api/errors.js";
import type { ToolDefinition } from "../api/tool.js";
import type { Tool } from "../engine/catalogue/tools.js";
import { requestOf } from "../engine/context.js";
import { visibleOf } from "../engine/items.js";
import type { UserRequest } from "../engine/request.js";
import { checkCall } from "../engine/tools/checked-call.js";
import { type Incoming, type Method, requestFor } from "../mcp/requests.js";
import { CALL_READ, CALL_WRITE, callerOf, canBeFound, SEARCH } from "./names.js";

interface Call {
  name: string;
  arguments?: Record<string, unknown>;
}

const fields = {
  name: z.string().max(128).describe(`The tool's name, from ${SEARCH}`),
  arguments: z
    .looseObject({})
    .optional()
    .describe("As its inputSchema asks, with the idempotency_key if it takes one"),
};

/** Any other key is most likely one of the found tool's, so the nearest name here would mislead. */
const input = z
  .looseObject(fields)
  .superRefine((sent, ctx) => {
    for (const key of Object.keys(sent).filter((each) => !Object.hasOwn(fields, each))) {
      const name = JSON.stringify(key.slice(0, 64));
      ctx.addIssue(`${name} is not taken here. The tool's own arguments go inside "arguments".`);
    }
  })
  .meta({ additionalProperties: false });

/** These two run only for a call that could not be rewritten, to say why. */
const refuse: ToolDefinition<typeof input>["run"] = async ({ name }, ctx) => {
  const tool = await findTool(requestOf(ctx), name);
  if (!tool) {
    throw new ToolError(`There is no tool ${JSON.stringify(name)}. Find one with ${SEARCH}.`);
  }
  const caller = callerOf(tool);
  const how = caller === name ? "by its own name" : `with ${caller}`;
  throw new ToolError(`Nothing was done. Call ${name} ${how}.`);
};

export const callingTools = [
  {
    name: CALL_READ,
    description: `Call a tool that ${SEARCH} found and that only reads.`,
    effect: "read",
    input,
    run: refuse,
  },
  {
    name: CALL_WRITE,
    description: `Call a tool that ${SEARCH} found and that changes something.`,
    // The found tool is idempotent by nature, or by the key among its own arguments.
    effect: "idempotent",
    input,
    run: refuse,
  },
] as ToolDefinition[];

export function withFoundCalls(callByName: Method<Call>): Method<Call> {
  return async (incoming) => {
    const { params } = incoming;
    if (params.name !== CALL_READ && params.name !== CALL_WRITE) return callByName(incoming);
    // Whatever fails here fails again in the calling tool's own call, which reports and logs it.
    const found = await foundCall(incoming).catch(() => undefined);
    return callByName(found ? { ...incoming, params: { ...params, ...found } } : incoming);
  };
}

async function foundCall(incoming: Incoming<Call>): Promise<Call | undefined> {
  const { name: caller, arguments: sent = {} } = incoming.params;
  const request = requestFor(incoming, "tool", caller);
  const { args } = await checkCall(request, incoming.engine.tools.get(caller)!, sent);
  const tool = await findTool(request, args.name as string);
  if (!tool || callerOf(tool) !== caller) return undefined;
  return { name: tool.definition.name, arguments: (args.arguments ?? {}) as Call["arguments"] };
}

/** A hidden tool is missing, exactly like one that does not exist. */
async function findTool(request: UserRequest, name: string): Promise<Tool | undefined> {
  const tool = request.engine.tools.get(name);
  if (!tool || !canBeFound(tool)) return undefined;
  const [shown] = await visibleOf(request, "tool", [tool]);
  return shown;
}
