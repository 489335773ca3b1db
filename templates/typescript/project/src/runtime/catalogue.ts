import type { ToolAnnotations } from "@modelcontextprotocol/server";
import { z } from "zod";
import { handleTypes } from "./api/handle.js";
import type { ToolDefinition } from "./api/tool.js";
import { checkEach, describedShape } from "./definitions.js";
import { toJsonSchema, type JsonSchema } from "./json-schema.js";
import { jobOutput } from "./tasks/jobs.js";

/** A definition, with all that can be worked out before the first request. */
export interface Tool {
  definition: ToolDefinition;
  keyed: boolean;
  /** It needs nothing from the SDK: no task, no question, no argument mirrored in a header. */
  plain: boolean;
  timeoutMs: number;
  input: z.ZodType;
  inputJson: JsonSchema;
  /** As it stands in `tools/list`. */
  listing: {
    name: string;
    title?: string;
    description: string;
    annotations: ToolAnnotations;
    inputSchema: JsonSchema;
    outputSchema?: JsonSchema;
    _meta?: Record<string, unknown>;
  };
}

export const KEY_LENGTH = { minLength: 8, maxLength: 255 } as const;
/** Clients prefix a tool with "mcp__", the server's name and "__", and allow 64 characters. */
const NAME_BUDGET = 57;
const MAX_DESCRIPTION_BYTES = 2048;

const shape = describedShape.extend({
  effect: z.enum(["read", "idempotent", "rerunnable", "write"]),
  timeoutSeconds: z.number().positive().max(43_200).optional(),
  rateLimit: z.int().positive().optional(),
  run: z.function(),
});

/** One bad tool would fail every `tools/list`, or the client's whole request to its model. */
export function prepareTools(definitions: ToolDefinition[], server: string): Map<string, Tool> {
  const tools = checkEach("Tool", definitions, shape, (definition) => prepare(definition, server));
  return new Map(tools.map((tool) => [tool.definition.name, tool]));
}

function prepare(definition: ToolDefinition, server: string): Tool {
  const { name, effect, longRunning, title, _meta, input = z.object({}) } = definition;
  if (name.length + server.length > NAME_BUDGET) {
    throw new Error(`clients allow ${NAME_BUDGET - server.length} characters for its name`);
  }
  const keyed = effect === "write" || effect === "rerunnable";
  const inputJson = toJsonSchema(input, "input");
  const fields = Object.keys(inputJson.properties!);
  const odd = fields.find((field) => !/^[\w-]{1,64}$/.test(field));
  if (odd !== undefined) {
    throw new Error(`argument "${odd}" must be 1 to 64 letters, digits, "_" or "-"`);
  }
  if (keyed && fields.includes("idempotency_key")) {
    throw new Error("idempotency_key is added for you. Remove it and use ctx.idempotencyKey");
  }
  const description = describe(definition, keyed);
  if (Buffer.byteLength(description) >= MAX_DESCRIPTION_BYTES) {
    throw new Error("clients cut a description at 2 KB, with the sentences that are added to it");
  }
  const output = longRunning ? jobOutput(definition.output) : definition.output;
  return {
    definition,
    keyed,
    plain:
      !longRunning && !definition.confirm && !JSON.stringify(inputJson).includes("x-mcp-header"),
    timeoutMs: (definition.timeoutSeconds ?? (longRunning ? 3600 : 55)) * 1000,
    input,
    inputJson,
    listing: {
      name,
      title,
      description,
      _meta,
      annotations: {
        readOnlyHint: effect === "read",
        idempotentHint: true, // by nature or by key
        // False would promise that it only adds, which no effect says.
        destructiveHint: effect !== "read" || definition.confirm !== undefined,
        ...definition.annotations,
      },
      inputSchema: keyed ? withKey(inputJson) : inputJson,
      outputSchema: output && toJsonSchema(output, "output"),
    },
  };
}

function withKey(json: JsonSchema): JsonSchema {
  const description = "A new random string, such as a UUID, for each operation";
  return {
    ...json,
    properties: {
      ...json.properties,
      idempotency_key: { type: "string", ...KEY_LENGTH, description },
    },
    required: [...(json.required ?? []), "idempotency_key"],
  };
}

function describe({ name, description, longRunning }: ToolDefinition, keyed: boolean): string {
  const sentences = [description];
  for (const handle of handleTypes.values()) {
    if (handle.createdBy !== name) continue;
    sentences.push(`The ${handle.name} expires after ${duration(handle.idleSeconds)} without use.`);
  }
  if (keyed) {
    sentences.push("Use a new idempotency_key for each operation, and the same one to retry it.");
  }
  if (longRunning) sentences.push('While status is "working", call get_job with the job_id.');
  return sentences.join(" ");
}

function duration(seconds: number): string {
  const [size, unit] =
    seconds % 3600 === 0 ? [3600, "hour"] : seconds % 60 === 0 ? [60, "minute"] : [1, "second"];
  return `${seconds / size} ${unit}${seconds === size ? "" : "s"}`;
}
