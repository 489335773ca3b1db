import pg from "pg";
import { STARTUP_MS } from "../backend.js";
import { sleep } from "../time.js";

const TOO_MANY_CONNECTIONS = "53300";
/** How long the pool stays small after the database has refused it another connection. */
const SHRUNK_MS = 10_000;

/** A pool whose callers wait for a connection, also when the database allows fewer than `size`. */
export class Pool {
  readonly #pool: pg.Pool;
  #growAt = 0;

  constructor(
    url: string,
    private readonly size: number,
  ) {
    this.#pool = new pg.Pool({
      connectionString: url,
      connectionTimeoutMillis: STARTUP_MS,
      max: size,
    });
    // A broken connection leaves the pool by itself, and a query on it gets the error.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  /** Throws rather than give a connection after `deadline`, when its caller has given up. */
  async connect(deadline: number): Promise<pg.PoolClient> {
    const { options } = this.#pool;
    for (;;) {
      if (performance.now() > this.#growAt) options.max = this.size;
      try {
        const client = await this.#pool.connect();
        if (performance.now() < deadline) return client;
        client.release();
        throw new Error("no connection came free in time");
      } catch (error) {
        const refused = (error as pg.DatabaseError).code === TOO_MANY_CONNECTIONS;
        if (!refused || performance.now() > deadline) throw error;
        options.max = Math.max(1, Math.min(options.max, this.#pool.totalCount));
        this.#growAt = performance.now() + SHRUNK_MS;
        await sleep(5 + Math.random() * 20);
      }
    }
  }

  end(): Promise<void> {
    return this.#pool.end();
  }
}
