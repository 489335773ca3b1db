import { z } from "zod";
import type { Context } from "./context.js";
import { StartupError } from "./errors.js";

export interface HandleDefinition<Schema extends z.ZodType = z.ZodType> {
  /** What it stands for, such as "basket". Part of the stored key: renaming loses live handles. */
  name: string;
  /** Plain JSON, without transforms. It is applied again on every read. */
  schema: Schema;
  /** It expires when unused for this long. */
  idleSeconds: number;
  /** The tool that makes one. Errors name it, and its description states the lifetime. */
  createdBy: string;
}

export interface Handle<Value, Stored = Value> {
  /** The schema of a tool argument that holds this handle. */
  id: z.ZodString;
  create(ctx: Context, value: Stored): Promise<string>;
  get(ctx: Context, id: string): Promise<Value>;
  /** Loses no concurrent change: `change` runs again if the value changed meanwhile. */
  update(
    ctx: Context,
    id: string,
    change: (value: Value) => Stored | Promise<Stored>,
  ): Promise<Value>;
  /** Gets and deletes. Of many concurrent calls, one succeeds. */
  take(ctx: Context, id: string): Promise<Value>;
}

/** The caller's handles of one type. engine/handles.ts implements it. */
export interface UserHandles<Value, Stored> {
  create(value: Stored): Promise<string>;
  get(id: string): Promise<Value>;
  update(id: string, change: (value: Value) => Stored | Promise<Stored>): Promise<Value>;
  take(id: string): Promise<Value>;
}

/** The hidden member of `ctx` through which a handle type reaches the caller's records. */
export const HANDLES: unique symbol = Symbol("handles");

export interface ContextWithHandles extends Context {
  [HANDLES]<Schema extends z.ZodType>(
    type: HandleDefinition<Schema>,
  ): UserHandles<z.output<Schema>, z.input<Schema>>;
}

/** Every handle type, by name, so that the creating tool's description can state its lifetime. */
export const handleTypes: Map<string, HandleDefinition> = new Map();

const NAME = /^[a-z][a-z0-9_]{0,63}$/;

/** State that lasts between calls. It lies in the caller's own records, out of others' reach. */
export function defineHandle<Schema extends z.ZodType>(
  definition: HandleDefinition<Schema>,
): Handle<z.output<Schema>, z.input<Schema>> {
  const { name, schema, idleSeconds, createdBy } = definition;
  if (!NAME.test(name) || !(idleSeconds > 0) || handleTypes.has(name)) {
    throw new StartupError(
      `Handle "${name}" needs a lower-case name of its own, and idleSeconds above 0.`,
    );
  }
  try {
    z.toJSONSchema(schema);
  } catch (error) {
    throw new StartupError(
      `Handle "${name}" must hold plain JSON, such as z.iso.datetime() for a date. ${(error as Error).message}.`,
    );
  }
  handleTypes.set(name, definition);

  const handlesOf = (ctx: Context): UserHandles<z.output<Schema>, z.input<Schema>> =>
    (ctx as ContextWithHandles)[HANDLES](definition);
  return {
    id: z.string().max(64).describe(`The id that ${createdBy} returned`),
    create: (ctx, value) => handlesOf(ctx).create(value),
    get: (ctx, id) => handlesOf(ctx).get(id),
    update: (ctx, id, change) => handlesOf(ctx).update(id, change),
    take: (ctx, id) => handlesOf(ctx).take(id),
  };
}
