import type { z } from "zod";
import { MidwayError } from "../api/errors.js";
import type { HandleDefinition, UserHandles } from "../api/handle.js";
import { randomId } from "../store/ids.js";
import type { Transaction } from "../store/transaction.js";
import type { Records } from "./records.js";

const ID = /^[\w-]{1,64}$/;

export function userHandles<Schema extends z.ZodType>(
  records: Records,
  { name, schema, idleSeconds, createdBy }: HandleDefinition<Schema>,
): UserHandles<z.output<Schema>, z.input<Schema>> {
  type Row = { value: z.output<Schema>; touchedAt: number };
  const idleMs = idleSeconds * 1000;
  const keyOf = (id: string): string => `handle:${name}:${ID.test(id) ? id : ""}`;

  // A read prolongs a handle's life only once per hundredth of its idle time: doing so on every
  // read would let readers starve writers. So the record lives that much longer.
  const isStale = (row: Row): boolean => Date.now() - row.touchedAt > idleMs / 100;
  const save = (tx: Transaction, id: string, value: z.output<Schema>): void =>
    records.save(tx, keyOf(id), { value, touchedAt: Date.now() } satisfies Row, idleMs * 1.01);

  async function load(tx: Transaction, id: string): Promise<Row> {
    const row = await tx.get<Row>(keyOf(id));
    if (row) return row;
    throw new MidwayError(`Unknown or expired ${name}. Make a new one with ${createdBy}.`);
  }

  return {
    async create(value) {
      const id = randomId();
      const parsed = await schema.parseAsync(value);
      await records.change(keyOf(id), async (tx) => save(tx, id, parsed));
      return id;
    },
    get: (id) =>
      records.refresh(async (tx) => {
        const row = await load(tx, id);
        if (isStale(row) && !tx.hasWritten(keyOf(id))) save(tx, id, row.value);
        return schema.parseAsync(row.value);
      }),
    update: (id, change) =>
      records.change(keyOf(id), async (tx) => {
        const value = await change(await schema.parseAsync((await load(tx, id)).value));
        const parsed = await schema.parseAsync(value);
        save(tx, id, parsed);
        return parsed;
      }),
    take: (id) =>
      records.change(keyOf(id), async (tx) => {
        const value = await schema.parseAsync((await load(tx, id)).value);
        tx.write({ key: keyOf(id) });
        return value;
      }),
  };
}
