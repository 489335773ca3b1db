// A bundle can hold no native module. This gives the store what it uses of libsql, on the SQLite
// that comes with Node. Both drivers open the same file, also at the same time.
const sqlite = process.getBuiltinModule?.("node:sqlite");

/** The store tells these errors apart, by libsql's names for them. */
const CODES = { 5: "SQLITE_BUSY", 13: "SQLITE_FULL", 778: "SQLITE_IOERR_WRITE" };

function withCode(work) {
  try {
    return work();
  } catch (error) {
    // The low byte of an extended result code is its primary code.
    error.code = CODES[error.errcode] ?? CODES[error.errcode & 0xff] ?? error.code;
    throw error;
  }
}

export default class Database {
  #db;
  open = true;
  /** True from any attempt to begin, since Node 22.13 cannot say whether a transaction is open. */
  inTransaction = false;

  constructor(path) {
    if (!sqlite) throw new Error(`it needs Node 22.13 or later, and this is ${process.version}`);
    this.#db = new sqlite.DatabaseSync(path);
  }

  exec(sql) {
    if (sql.startsWith("BEGIN")) this.inTransaction = true;
    try {
      withCode(() => this.#db.exec(sql));
    } catch (error) {
      if (sql !== "ROLLBACK" || !error.message.includes("no transaction is active")) throw error;
    }
    if (sql === "COMMIT" || sql === "ROLLBACK") this.inTransaction = false;
  }

  prepare(sql) {
    const statement = withCode(() => this.#db.prepare(sql));
    return {
      all: (values) => withCode(() => statement.all(...values)),
      run: (values) => withCode(() => statement.run(...values)),
    };
  }

  close() {
    this.open = false;
    this.#db.close();
  }
}
