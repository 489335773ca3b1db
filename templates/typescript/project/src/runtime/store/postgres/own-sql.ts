// The connection behind `ctx.db()`. store.ts gives these sessions a pool of their own, so that
// the author's slow statements never hold up a lease.
import type pg from "pg";
import { STARTUP_MS } from "../backend.js";
import type { Commit, SqlOptions, SqlSession, StoreUnavailable } from "../store.js";
import { OwnClient } from "./own-client.js";
import type { Pool } from "./pool.js";
import { Savepoints } from "./savepoints.js";

/** A deadlock, or a failure to serialize. */
const CONFLICTS = ["40P01", "40001"];
/** The database is unreachable, shutting down or out of room, or it ended the session. */
const OUTAGE = /^(08|53|57P|25P03)/;
const FAILED_TRANSACTION = "25P02";
/** The text of the error by which the commit's message stops short of its COMMIT. */
export const CHECK_FAILED = "mcp_check_failed";

/** Nothing that one call sets may reach the next, which can be another user's. */
const RESET_SETTINGS = "RESET SESSION AUTHORIZATION; RESET ROLE; RESET ALL";
const RESET_SESSION = `${RESET_SETTINGS}; CLOSE ALL; UNLISTEN *; DISCARD TEMP; SELECT pg_advisory_unlock_all()`;

/**
 * Makes a running statement end when its connection closes, rather than go on with its locks.
 * PostgreSQL refuses the setting before version 14, and on Windows.
 */
const endWithConnection = (isLocal: boolean): string =>
  `DO $$ BEGIN PERFORM set_config('client_connection_check_interval', '500', ${isLocal});
  EXCEPTION WHEN OTHERS THEN NULL; END $$`;

export interface Database {
  pool: Pool;
  /** The store's own commit, for a call that has sent no statement. */
  commit(scope: string, commit: Commit): Promise<boolean>;
  /** Statements that write `commit`, or else fail with CHECK_FAILED. */
  commitOrFail(scope: string, commit: Commit): string;
  unavailable(error: unknown): StoreUnavailable;
}

export class OwnSql implements SqlSession {
  readonly client: OwnClient = new OwnClient((query) => this.#inTurn(() => this.#run(query)));
  hasConflict = false;
  outage?: StoreUnavailable;
  readonly #savepoints = new Savepoints();
  #connection?: pg.PoolClient;
  #keepAlive?: ReturnType<typeof setInterval>;
  /** Statements run one at a time, in the order in which they were given. */
  #last: Promise<unknown> = Promise.resolve();
  #ended = false;

  constructor(
    private readonly database: Database,
    private readonly options: SqlOptions,
  ) {}

  /**
   * The fence's check and the COMMIT are one message. A process that froze between the two could
   * otherwise commit long after another attempt has taken the call over.
   */
  commit(scope: string, commit: Commit): Promise<boolean> {
    const committed = this.#inTurn(async () => {
      if (this.hasConflict) return false;
      if (this.outage) throw this.outage;
      if (!this.#connection) return this.database.commit(scope, commit);
      if (this.#savepoints.isOpen) {
        throw new Error(
          "The tool returned after a BEGIN with no COMMIT, so nothing was committed.",
        );
      }
      const ours = this.database.commitOrFail(scope, commit);
      const text = `SET CONSTRAINTS ALL IMMEDIATE; ${RESET_SETTINGS}; ${ours}; COMMIT`;
      return this.#send({ text }).then(
        () => true,
        (error: pg.DatabaseError) => this.#notCommitted(error),
      );
    });
    this.end();
    return committed;
  }

  releaseIfIdle(): void {
    this.#last = this.#last.then(() =>
      this.#connection?.getTransactionStatus() === "I" ? this.#giveBack() : undefined,
    );
  }

  end(): void {
    this.#ended = true;
    this.#last = this.#last.then(() => this.#giveBack());
  }

  abort(): void {
    this.#ended = true;
    this.#lose(new Error("the call was stopped"));
  }

  #inTurn<T>(step: () => Promise<T>): Promise<T> {
    if (this.#ended) {
      return Promise.reject(new Error("ctx.db() was used after its call had ended."));
    }
    const result = this.#last.then(step);
    this.#last = result.catch(() => {});
    return result;
  }

  async #run(query: pg.QueryConfig): Promise<pg.QueryResult> {
    // Never a second connection: it would not be in the transaction that the first one began.
    if (this.outage) throw this.outage;
    if (!this.#connection) await this.#connect();
    if (!this.options.isTransaction) return this.#send(query);
    return this.#savepoints.run(query, (translated) => this.#send(translated));
  }

  async #connect(): Promise<void> {
    const { isTransaction, leaseMs } = this.options;
    const connection = await this.database.pool
      .connect(performance.now() + STARTUP_MS)
      .catch((error: unknown) => Promise.reject(this.#lose(error)));
    if (this.outage) {
      connection.release();
      throw this.outage;
    }
    this.#connection = connection;
    // The database ends the transaction of a process that has gone silent, or has stopped reading.
    // A live one that waits for something else keeps it with an empty statement now and then.
    const silenceMs = Math.ceil(leaseMs * 0.75);
    const limits = ["idle_in_transaction_session_timeout", "tcp_user_timeout"]
      .map((name) => `set_config('${name}', '${silenceMs}', ${isTransaction})`)
      .join(", ");
    const setUp = `SELECT ${limits}; ${endWithConnection(isTransaction)}`;
    const ping = (): Promise<unknown> => this.#send({ text: ";" });
    this.#keepAlive = setInterval(() => this.#inTurn(ping).catch(() => {}), leaseMs / 4);
    await this.#send({
      text: isTransaction
        ? `BEGIN ISOLATION LEVEL READ COMMITTED; ${setUp}; SAVEPOINT mcp_call`
        : setUp,
    }).catch((error: unknown) => Promise.reject(this.#lose(error)));
  }

  async #send(query: pg.QueryConfig): Promise<pg.QueryResult> {
    const connection = this.#connection;
    if (!connection) throw this.outage;
    try {
      return await connection.query(query);
    } catch (error) {
      const { code = "", severity } = error as pg.DatabaseError;
      if (CONFLICTS.includes(code)) this.hasConflict = true;
      // An error with no severity is not the database's: a value that `pg` cannot send, or a lost connection.
      const isLost = severity ? OUTAGE.test(code) : await isBroken(connection);
      throw isLost ? this.#lose(error) : error;
    }
  }

  #notCommitted(error: pg.DatabaseError): false {
    if (this.hasConflict || error.message.includes(CHECK_FAILED)) return false;
    if (error.code !== FAILED_TRANSACTION) throw error;
    throw new Error(
      "A statement failed and the tool went on, so nothing was committed. To recover from a failure, put the statement between BEGIN and ROLLBACK, or use ON CONFLICT.",
    );
  }

  async #giveBack(): Promise<void> {
    if (!this.#connection) return;
    clearInterval(this.#keepAlive);
    const rollback = this.#connection.getTransactionStatus() === "I" ? "" : "ROLLBACK;";
    await this.#send({ text: rollback + RESET_SESSION }).catch((error) => this.#lose(error));
    this.#connection?.release();
    this.#connection = undefined;
  }

  /** Closes the connection, which makes the database roll back. */
  #lose(error: unknown): StoreUnavailable {
    clearInterval(this.#keepAlive);
    this.#connection?.release(true);
    this.#connection = undefined;
    return (this.outage ??= this.database.unavailable(error));
  }
}

function isBroken(connection: pg.PoolClient): Promise<boolean> {
  return connection.query(";").then(
    () => false,
    () => true,
  );
}
