import pg from "pg";
import type { Config } from "./config.js";
import { Desk } from "./desk.js";

export interface Services {
  desk: Desk;
  ready(): Promise<unknown>;
  close(): Promise<unknown>;
}

export async function createServices(config: Config): Promise<Services> {
  const pool = new pg.Pool({
    connectionString: config.MCP_STORE_URL,
    connectionTimeoutMillis: 5000,
  });
  // The pool replaces an idle connection that breaks. Without a listener, that ends the process.
  pool.on("error", () => {});
  const desk = new Desk(pool);
  await desk.setUp(config.FIRST_ADMIN_KEY);
  return { desk, ready: () => pool.query("SELECT 1"), close: () => pool.end() };
}
