import pg from "pg";

declare module "../../api/context.js" {
  interface ProjectTypes {
    db: pg.PoolClient;
  }
}

export type Send = (query: pg.QueryConfig) => Promise<pg.QueryResult>;
type Callback = (error: Error | null, result?: pg.QueryResult) => void;

/**
 * What `ctx.db()` gives. It is a `pg.Client`, so that Drizzle and the like take it, but it has no
 * connection of its own: its session lends it one, and takes that back when the call ends.
 */
export class OwnClient extends pg.Client {
  readonly #send: Send;

  constructor(send: Send) {
    super();
    this.#send = send;
  }

  override query(first: unknown, ...rest: unknown[]): any {
    const query = (typeof first === "string" ? { text: first } : first) as pg.QueryConfig;
    if (typeof query?.text !== "string" || "submit" in query) {
      throw new TypeError("ctx.db().query takes SQL text, and neither a cursor nor a stream.");
    }
    const values = rest.find(Array.isArray) ?? query.values;
    const callback = rest.find((each) => typeof each === "function") as Callback | undefined;
    const result = this.#send({ ...query, values });
    if (!callback) return result;
    result.then((answer) => callback(null, answer), callback);
  }

  // Code that was written for a client of its own may call these. There is nothing for them to do.
  override async connect(): Promise<any> {}
  override async end(): Promise<void> {}
  release(): void {}
}
