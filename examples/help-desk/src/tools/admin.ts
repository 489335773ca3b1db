import { z } from "zod";
import { text } from "../desk.js";
import { defineTool, ToolError } from "../runtime/index.js";

const owner = text(100).describe("The user's name");

export const adminAddKey = defineTool({
  name: "admin_add_key",
  description: "Let a user in, by the hash of an API key that they made.",
  effect: "rerunnable",
  scopes: ["admin"],
  input: z.object({ owner, role: z.enum(["agent", "admin"]), sha256: z.hash("sha256") }),
  async run({ owner, role, sha256 }, ctx) {
    const { rowCount } = await ctx
      .db()
      .query(
        "INSERT INTO api_keys (sha256, owner, role) VALUES (lower($1), $2, $3) ON CONFLICT DO NOTHING",
        [sha256, owner, role],
      );
    if (!rowCount) throw new ToolError("That key was added before. Ask for a new one.");
    return `${owner} can now sign in as an ${role}.`;
  },
});

export const adminRevokeKeys = defineTool({
  name: "admin_revoke_keys",
  description: "Revoke all of a user's API keys.",
  effect: "rerunnable",
  scopes: ["admin"],
  input: z.object({ owner }),
  output: z.object({ revoked: z.int() }),
  confirm: ({ owner }) => `Lock ${owner} out of the help desk?`,
  async run({ owner }, ctx) {
    const sql = "UPDATE api_keys SET revoked = true WHERE owner = $1 AND NOT revoked";
    return { revoked: (await ctx.db().query(sql, [owner])).rowCount ?? 0 };
  },
});

export const adminReadAudit = defineTool({
  name: "admin_read_audit",
  description: "Read a user's last 100 calls, the newest first.",
  effect: "read",
  scopes: ["admin"],
  input: z.object({ owner }),
  output: z.object({
    calls: z.array(z.object({ at: z.string(), name: z.string(), outcome: z.string() })),
  }),
  async run({ owner }, ctx) {
    const sql =
      "SELECT at::text, name, outcome FROM audit WHERE actor = $1 ORDER BY id DESC LIMIT 100";
    return { calls: (await ctx.db().query(sql, [owner])).rows };
  },
});
