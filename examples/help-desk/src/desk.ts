// The SQL that runs outside a tool. Tools use ctx.db(), which commits with their result.
import { createHash } from "node:crypto";
import type { Pool } from "pg";
import { z } from "zod";
import { schema } from "./schema.js";

/** PostgreSQL cannot store the character NUL. */
export const text = (max: number) =>
  z
    .string()
    .min(1)
    .max(max)
    .refine((value) => !value.includes("\0"), "Leave out NUL.");

export const mail = z.object({
  message_id: text(500),
  from: z.email(),
  subject: text(200),
  text: text(10_000),
});

const sha256 = (key: string): string => createHash("sha256").update(key).digest("hex");

export class Desk {
  constructor(private readonly pool: Pool) {}

  async setUp(firstAdminKey?: string): Promise<void> {
    await this.pool.query(schema);
    if (!firstAdminKey) return;
    await this.pool.query(
      `INSERT INTO api_keys (sha256, owner, role) SELECT $1, 'admin', 'admin'
       WHERE NOT EXISTS (SELECT FROM api_keys WHERE role = 'admin' AND NOT revoked)
       ON CONFLICT DO NOTHING`,
      [sha256(firstAdminKey)],
    );
  }

  async findKey(key: string): Promise<{ owner: string; role: string } | undefined> {
    const sql = "SELECT owner, role FROM api_keys WHERE sha256 = $1 AND NOT revoked";
    return (await this.pool.query(sql, [sha256(key)])).rows[0];
  }

  async audit(actor: string, name: string, outcome: string): Promise<void> {
    const sql = "INSERT INTO audit (actor, name, outcome) VALUES ($1, $2, $3)";
    await this.pool.query(sql, [actor, name, outcome]);
  }

  /** Mail providers deliver again when in doubt, so a message's id makes one ticket only. */
  async receive({ message_id, from, subject, text }: z.output<typeof mail>): Promise<number> {
    const { rows } = await this.pool.query(
      `INSERT INTO tickets (message_id, requester, subject, body) VALUES ($1, $2, $3, $4)
       ON CONFLICT (message_id) DO UPDATE SET message_id = $1 RETURNING id`,
      [message_id, from, subject, text],
    );
    return rows[0].id;
  }

  /** In Prometheus's text format. */
  async metrics(): Promise<string> {
    const { rows } = await this.pool.query("SELECT status, count(*) FROM tickets GROUP BY status");
    const lines = rows.map(({ status, count }) => `help_desk_tickets{status="${status}"} ${count}`);
    return ["# TYPE help_desk_tickets gauge", ...lines, ""].join("\n");
  }
}
