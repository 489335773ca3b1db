export const effects = ["read", "idempotent", "rerunnable", "write"] as const;
export type Effect = (typeof effects)[number];

/** What a user can ask for: an effect, a long-running tool, or a handle type with its tools. */
export const kinds = [...effects, "task", "handle"] as const;
export type Kind = (typeof kinds)[number];

/** The part of JSON Schema that a target language must be able to express. It has no cycles. */
export type Shape = {
  description?: string;
  nullable?: boolean;
  /** Filled in if the field is required. On an optional field it is only listed. */
  default?: unknown;
  /** A valid value, for generated tests. It is not listed. */
  example?: unknown;
} & (
  | {
      type: "string";
      pattern?: string;
      minLength?: number;
      maxLength?: number;
      /** Stands for a file's bytes. */
      binary?: boolean;
      /** Holds bytes as text, such as base64. */
      encoded?: boolean;
    }
  | {
      type: "number" | "integer";
      minimum?: number;
      maximum?: number;
      exclusiveMinimum?: number;
      exclusiveMaximum?: number;
      /** An integer that may be past 2^53, and so also takes its digits as a string. */
      wide?: "listed" | "unlisted";
    }
  | { type: "boolean" }
  | { type: "enum"; values: (string | number | boolean)[] }
  | { type: "array"; items: Shape; minItems?: number; maxItems?: number }
  | {
      type: "object";
      fields: Field[];
      /** Keys beyond `fields`, if any are allowed. */
      rest?: Shape;
      /** Without `rest`: more keys that are allowed, with any value. */
      unlisted?: string[];
      /** In or below an option of a union, where an unknown key must rule the option out. */
      inUnion?: boolean;
      /** Fields that the server adds from its settings. */
      secrets?: SecretField[];
    }
  | { type: "union"; options: Shape[] }
  | { type: "any" }
);

export type ObjectShape = Extract<Shape, { type: "object" }>;

/** One of an API's credentials, by its id, or an object that holds nothing else. */
export type SecretValue = { credential: string; optional: boolean } | { fields: SecretField[] };

export interface SecretField {
  name: string;
  value: SecretValue;
}

export interface Field {
  name: string;
  shape: Shape;
  optional: boolean;
}

/** One tool to generate, whether it comes from creation, `add-tool` or an OpenAPI document. */
export interface ToolSpec {
  /** Already portable: `[a-z][a-z0-9_]*`. */
  name: string;
  description: string;
  effect: Effect;
  longRunning?: boolean;
  input: Field[];
  /** Arguments beyond `input`, if any are allowed. */
  otherInput?: Shape;
  output?: Field[];
}
