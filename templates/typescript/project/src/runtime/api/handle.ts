import { z } from "zod";
import { recordsOf } from "../call/context.js";
import { MidwayError, StartupError } from "../errors.js";
import { randomId } from "../store/space.js";
import type { Transaction } from "../store/transaction.js";
import type { Context } from "./context.js";

export interface HandleDefinition<Schema extends z.ZodType> {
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

/** Every handle type, by name, so that the creating tool's description can state its lifetime. */
export const handleTypes: Map<string, HandleDefinition<z.ZodType>> = new Map();

const NAME = /^[a-z][a-z0-9_]{0,63}$/;
const ID = /^[\w-]{1,64}$/;

/** State that lasts between calls. It lies in the caller's own space, out of others' reach. */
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
    throw new StartupError(`Handle "${name}" must hold plain JSON. ${(error as Error).message}.`);
  }
  handleTypes.set(name, definition);

  type Row = { value: z.output<Schema>; touchedAt: number };
  const idleMs = idleSeconds * 1000;
  const keyOf = (id: string): string => `handle:${name}:${ID.test(id) ? id : ""}`;
  const save = (tx: Transaction, id: string, value: z.output<Schema>): void =>
    tx.set(keyOf(id), { value, touchedAt: Date.now() } satisfies Row, idleMs * 1.01);

  async function load(tx: Transaction, id: string): Promise<Row> {
    const row = await tx.get<Row>(keyOf(id));
    if (row) return row;
    throw new MidwayError(`Unknown or expired ${name}. Make a new one with ${createdBy}.`);
  }

  return {
    id: z.string().max(64).describe(`The id that ${createdBy} returned`),
    async create(ctx, value) {
      const id = randomId();
      const parsed = await schema.parseAsync(value);
      await recordsOf(ctx).change(keyOf(id), async (tx) => save(tx, id, parsed));
      return id;
    },
    get: (ctx, id) =>
      recordsOf(ctx).change(undefined, async (tx) => {
        const row = await load(tx, id);
        // A refresh on every read would let readers starve writers.
        const stale = Date.now() - row.touchedAt > idleMs / 100;
        if (stale && !tx.hasWritten(keyOf(id))) save(tx, id, row.value);
        return schema.parseAsync(row.value);
      }),
    update: (ctx, id, change) =>
      recordsOf(ctx).change(keyOf(id), async (tx) => {
        const value = await change(await schema.parseAsync((await load(tx, id)).value));
        const parsed = await schema.parseAsync(value);
        save(tx, id, parsed);
        return parsed;
      }),
    take: (ctx, id) =>
      recordsOf(ctx).change(keyOf(id), async (tx) => {
        const value = await schema.parseAsync((await load(tx, id)).value);
        tx.delete(keyOf(id));
        return value;
      }),
  };
}
