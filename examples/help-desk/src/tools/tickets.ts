import { z } from "zod";
import { text } from "../desk.js";
import { defineTool, ToolError } from "../runtime/index.js";

const id = z.int32().positive().describe("The ticket's number");
const status = z.enum(["open", "closed"]);
const summary = z.object({ id, requester: z.string(), subject: z.string(), status });

const noSuchTicket = (number: number) =>
  new ToolError(`There is no ticket ${number}. Use search_tickets.`);

export const searchTickets = defineTool({
  name: "search_tickets",
  description: "Find the 20 newest tickets whose subject or text has these words.",
  effect: "read",
  scopes: ["agent"],
  input: z.object({ words: text(200).optional(), status: status.optional() }),
  output: z.object({ tickets: z.array(summary) }),
  async run({ words, status }, ctx) {
    const { rows } = await ctx.db().query(
      `SELECT id, requester, subject, status FROM tickets
       WHERE ($1::text IS NULL OR to_tsvector(subject || ' ' || body) @@ plainto_tsquery($1))
         AND status = coalesce($2, status)
       ORDER BY id DESC LIMIT 20`,
      [words, status],
    );
    return { tickets: rows };
  },
});

export const getTicket = defineTool({
  name: "get_ticket",
  description: "Read a ticket and its replies.",
  effect: "read",
  scopes: ["agent"],
  input: z.object({ id }),
  output: summary.extend({
    body: z.string(),
    replies: z.array(z.object({ author: z.string(), body: z.string() })),
  }),
  async run({ id }, ctx) {
    const db = ctx.db();
    const found = await db.query(
      "SELECT id, requester, subject, status, body FROM tickets WHERE id = $1",
      [id],
    );
    if (!found.rows[0]) throw noSuchTicket(id);
    const replies = await db.query(
      "SELECT author, body FROM replies WHERE ticket = $1 ORDER BY id",
      [id],
    );
    return { ...found.rows[0], replies: replies.rows };
  },
});

export const openTicket = defineTool({
  name: "open_ticket",
  description: "Open a ticket for a customer.",
  effect: "rerunnable",
  scopes: ["agent"],
  input: z.object({ requester: z.email(), subject: text(200), body: text(10_000) }),
  output: z.object({ id }),
  async run({ requester, subject, body }, ctx) {
    const sql = "INSERT INTO tickets (requester, subject, body) VALUES ($1, $2, $3) RETURNING id";
    return (await ctx.db().query(sql, [requester, subject, body])).rows[0];
  },
});

export const replyToTicket = defineTool({
  name: "reply_to_ticket",
  description: "Add a reply to a ticket, and close or reopen it if a status is given.",
  effect: "rerunnable",
  scopes: ["agent"],
  input: z.object({ id, body: text(10_000), status: status.optional() }),
  output: z.object({ status }),
  async run({ id, body, status }, ctx) {
    const db = ctx.db();
    const { rows } = await db.query(
      "UPDATE tickets SET status = coalesce($2, status) WHERE id = $1 RETURNING status",
      [id, status],
    );
    if (!rows[0]) throw noSuchTicket(id);
    await db.query("INSERT INTO replies (ticket, author, body) VALUES ($1, $2, $3)", [
      id,
      ctx.user,
      body,
    ]);
    return rows[0];
  },
});
