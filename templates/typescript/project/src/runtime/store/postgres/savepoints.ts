import type pg from "pg";
import type { Send } from "./own-client.js";

const BEGIN = /^(?:begin(?: work| transaction)?|start transaction)(?: (.*))?$/;
const END = /^(commit|end|rollback|abort)(?: work| transaction)?(?: and (no )?chain)?$/;
const ENDS_TRANSACTION = /^(commit|end|abort|prepare transaction)\b|^rollback\b(?!.* to\b)/;
/** Text with none of these words cannot end a transaction, wherever its statements begin. */
const MAY_END_TRANSACTION = /\b(commit|end|rollback|abort|prepare)\b/i;

/**
 * Inside a call's transaction, the author's BEGIN, COMMIT and ROLLBACK act on a savepoint. They
 * work as the author expects, and yet nothing commits ahead of the call's record.
 */
export class Savepoints {
  #depth = 0;

  /** Whether a BEGIN of the author's still waits for its COMMIT or ROLLBACK. */
  get isOpen(): boolean {
    return this.#depth > 0;
  }

  /** Sends the author's query, or what stands for it. */
  async run(query: pg.QueryConfig, send: Send): Promise<pg.QueryResult> {
    const depth = this.#depth;
    try {
      return await send(this.#translate(query));
    } catch (error) {
      // A COMMIT that failed has left its savepoint, for the ROLLBACK that follows it.
      this.#depth = Math.max(this.#depth, depth);
      throw error;
    }
  }

  #translate(query: pg.QueryConfig): pg.QueryConfig {
    const statement = withoutComments(query.text);
    const begin = BEGIN.exec(statement);
    const end = END.exec(statement);
    if (begin && !statement.includes(";")) return { text: this.#begin(begin[1]) };
    if (end && !statement.endsWith("and chain")) {
      return { text: this.#end(end[1] === "commit" || end[1] === "end") };
    }
    if (begin || ENDS_TRANSACTION.test(statement)) {
      throw new Error("In a rerunnable tool, send a plain BEGIN, COMMIT or ROLLBACK by itself.");
    }
    // In the extended protocol, PostgreSQL refuses a text that has a second statement.
    const extended = { ...query, queryMode: "extended" };
    return MAY_END_TRANSACTION.test(query.text) ? extended : query;
  }

  #begin(modes?: string): string {
    if (/serializable|repeatable/.test(modes ?? "")) {
      throw new Error(
        "The transaction of a rerunnable tool is READ COMMITTED. Lock what you read with FOR UPDATE.",
      );
    }
    this.#depth++;
    return `SAVEPOINT mcp_own${modes ? `; SET TRANSACTION ${modes}` : ""}`;
  }

  #end(keep: boolean): string {
    if (this.#depth === 0 && !keep) return "ROLLBACK TO SAVEPOINT mcp_call";
    this.#depth = Math.max(0, this.#depth - 1);
    // No later ROLLBACK of the author's may undo what the outermost COMMIT has kept.
    if (this.#depth === 0 && keep) return "RELEASE SAVEPOINT mcp_call; SAVEPOINT mcp_call";
    return `${keep ? "" : "ROLLBACK TO SAVEPOINT mcp_own; "}RELEASE SAVEPOINT mcp_own`;
  }
}

/** In lower case, with single spaces. It does not know strings, so only its first words are exact. */
function withoutComments(text: string): string {
  let kept = "";
  let nesting = 0;
  for (let at = 0; at < text.length; at++) {
    const pair = text.slice(at, at + 2);
    if (pair === "/*" || (pair === "*/" && nesting > 0)) {
      nesting += pair === "/*" ? 1 : -1;
      kept += " ";
      at++;
    } else if (pair === "--" && nesting === 0) {
      while (at + 1 < text.length && !"\r\n".includes(text[at + 1]!)) at++;
    } else if (nesting === 0) {
      kept += text[at];
    }
  }
  const words = kept.toLowerCase().split(/\s+/).join(" ");
  return words
    .split(";")
    .flatMap((part) => part.trim() || [])
    .join("; ");
}
