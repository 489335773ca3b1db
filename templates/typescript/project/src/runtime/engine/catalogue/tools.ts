import { z } from "zod";
import { handleTypes } from "../../api/handle.js";
import type { ToolAnnotations, ToolDefinition } from "../../api/tool.js";
import { checkEach, DEFAULT_TIMEOUT_SECONDS, itemShape } from "./definitions.js";
import { Input } from "./input.js";
import { toJsonSchema, type JsonSchema } from "./json-schema.js";

/** A tool as it stands in `tools/list`. */
export interface ToolListing extends Pick<ToolDefinition, "name" | "title" | "icons" | "_meta"> {
  description: string;
  annotations: ToolAnnotations;
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
}

/** A definition, with all that can be worked out before the first request. */
export interface Tool {
  definition: ToolDefinition;
  /** It takes an `idempotency_key`. */
  keyed: boolean;
  timeoutMs: number;
  input: Input;
  listing: ToolListing;
}

export const KEY_LENGTH = { minLength: 8, maxLength: 255 } as const;
/** Clients prefix a tool with "mcp__", the server's name and "__", and allow 64 characters. */
const NAME_BUDGET = 57;
const MAX_DESCRIPTION_BYTES = 2048;

const shape = itemShape.extend({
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
  const { name, effect, longRunning, title, icons, _meta } = definition;
  if (name.length + server.length > NAME_BUDGET) {
    throw new Error(`clients allow ${NAME_BUDGET - server.length} characters for its name`);
  }
  const keyed = effect === "write" || effect === "rerunnable";
  const input = new Input(definition.input);
  const fields = Object.keys(input.json.properties!);
  const odd = fields.find((field) => !/^[\w-]{1,64}$/.test(field));
  if (odd !== undefined) {
    throw new Error(`argument "${odd}" must be 1 to 64 letters, digits, "_" or "-"`);
  }
  if (keyed && fields.includes("idempotency_key")) {
    throw new Error("idempotency_key is added for you. Remove it and use ctx.idempotencyKey");
  }
  const description = describe(definition, keyed);
  if (new TextEncoder().encode(description).length >= MAX_DESCRIPTION_BYTES) {
    throw new Error("clients cut a description at 2 KB, with the sentences that are added to it");
  }
  const annotations = {
    readOnlyHint: effect === "read",
    idempotentHint: true, // by nature or by key
    // `destructiveHint: false` promises a purely additive write, and we cannot know that.
    destructiveHint: effect !== "read" || definition.confirm !== undefined,
    ...definition.annotations,
  };
  const inputSchema = keyed ? withKey(input.json) : input.json;
  return {
    definition,
    keyed,
    timeoutMs: (definition.timeoutSeconds ?? (longRunning ? 3600 : DEFAULT_TIMEOUT_SECONDS)) * 1000,
    input,
    listing: {
      name,
      title,
      description,
      icons,
      annotations,
      inputSchema,
      outputSchema: outputSchemaOf(definition),
      _meta,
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

/** What a long-running tool, `get_job` and `cancel_job` return. */
export function jobOutput(result: z.ZodType = z.unknown()): z.ZodType {
  return z.object({
    status: z.enum(["working", "completed", "cancelled"]),
    job_id: z.string().optional().describe("For get_job and cancel_job"),
    result: result.optional(),
  });
}

function outputSchemaOf({ output, longRunning, media }: ToolDefinition): JsonSchema | undefined {
  const schema = longRunning ? jobOutput(output) : output;
  const json = schema && toJsonSchema(schema, "output");
  // With a schema there must be structured content, beside which some clients drop all media.
  if (!json || media) return undefined;
  if (json.properties!._notice) {
    throw new Error('its output "_notice" is the runtime\'s. Rename it');
  }
  // A record's rule for its keys would hold for `_notice` too, and clients would refuse the result.
  const { propertyNames: _keyRule, ...listed } = json;
  return { ...listed, properties: { ...json.properties, _notice: { type: "string" } } };
}

function describe({ name, description, longRunning }: ToolDefinition, keyed: boolean): string {
  const sentences: string[] = [];
  for (const handle of handleTypes.values()) {
    if (handle.createdBy !== name) continue;
    sentences.push(`The ${handle.name} expires after ${duration(handle.idleSeconds)} without use.`);
  }
  if (keyed) {
    sentences.push("Use a new idempotency_key for each operation, and the same one to retry it.");
  }
  if (longRunning) sentences.push('While status is "working", call get_job with the job_id.');
  return sentences[0] ? [asSentence(description), ...sentences].join(" ") : description;
}

function asSentence(description: string): string {
  const text = description.trimEnd();
  return /[.!?。！？]["')]?$/.test(text) ? text : `${text}.`;
}

function duration(seconds: number): string {
  const [size, unit] =
    seconds % 3600 === 0 ? [3600, "hour"] : seconds % 60 === 0 ? [60, "minute"] : [1, "second"];
  return `${seconds / size} ${unit}${seconds === size ? "" : "s"}`;
}
