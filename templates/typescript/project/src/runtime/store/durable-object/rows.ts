// Records as rows of a Durable Object's SQLite, in the tables of the SQLite backend.
import { checkFormat, fill, PURGE_BATCH } from "../backend.js";
import * as sql from "../sqlite/statements.js";
import { keyRange, type Entry, type Listed, type RangeCheck, type Write } from "../store.js";

/** The part of `DurableObjectStorage.sql` that is used here. */
export interface Sql {
  exec(statement: string, ...values: unknown[]): { toArray(): unknown[]; rowsWritten: number };
}

const NAMES = { format: '"mcp_format"', records: '"mcp_records"', expiry: '"mcp_expiry"' };
const NEXT_EXPIRY = "SELECT min(expires_at) AS at FROM {{records}} WHERE expires_at NOT NULL";

/**
 * A deployed object refuses a row over 2 MB, which local workerd accepts. A character takes up to
 * three bytes, so a value of this length or more goes on in further rows.
 */
const PIECE_CHARS = 600_000;

/** Further pieces lie under the same key in scopes of their own, where no list or count sees them. */
const scopeOfPiece = (scope: string, index: number): string =>
  index === 0 ? scope : `${scope}/${index}`;

/** The last piece is the only one that is shorter than PIECE_CHARS, and may be empty. */
function piecesOf(value: string): string[] {
  const pieces: string[] = [];
  let rest = value;
  while (rest.length >= PIECE_CHARS) {
    // Half of a surrogate pair would be stored as a replacement character.
    const end = rest.codePointAt(PIECE_CHARS - 1)! > 0xffff ? PIECE_CHARS + 1 : PIECE_CHARS;
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...pieces, rest];
}

/** Every method is synchronous, so that several can share one `transactionSync`. */
export class Rows {
  constructor(private readonly database: Sql) {}

  /** Creates the tables unless they are there. It throws if a newer version has written them. */
  setUp(): void {
    this.#change(sql.createFormat);
    const [format] = this.#select<{ version: number }>(sql.readFormat);
    if (format) checkFormat(format.version);
    else this.#change(sql.createRecords);
  }

  get(scope: string, key: string, now: number): Entry | undefined {
    const first = this.#row(scope, key, now);
    return first && { ...first, value: this.#whole(scope, key, first.value, now) };
  }

  versionOf(scope: string, key: string, now: number): string | undefined {
    return this.#row(scope, key, now)?.version;
  }

  list(
    scope: string,
    prefix: string,
    after: string,
    limit: number,
    now: number,
    maxBytes: number = Number.MAX_SAFE_INTEGER,
  ): Listed[] {
    const range = [scope, now, ...keyRange(prefix, after)];
    const [fitting] = this.#select<{ count: number }>(sql.countFitting, ...range, limit, maxBytes);
    // That count saw only the first piece of each value.
    const found: Listed[] = [];
    let chars = 0;
    for (const row of this.#select<Listed>(sql.list, ...range, fitting!.count)) {
      const value = this.#whole(scope, row.key, row.value, now);
      found.push({ ...row, value });
      if ((chars += value.length) >= maxBytes) break;
    }
    return found;
  }

  rangeHolds(scope: string, { from, to, count }: RangeCheck, now: number): boolean {
    const [found] = this.#select<{ count: number }>(
      sql.countRange,
      scope,
      now,
      from,
      to,
      count + 1,
    );
    return found!.count === count;
  }

  write(scope: string, { key, value, ttlMs }: Write, version: string, now: number): void {
    const expiresAt = ttlMs === undefined ? null : now + ttlMs;
    const pieces = value === undefined ? [] : piecesOf(value);
    pieces.forEach((piece, index) =>
      this.#change(sql.put, scopeOfPiece(scope, index), key, piece, version, expiresAt),
    );
    // The value that was there before may have had more pieces.
    let index = pieces.length;
    while (this.#change(sql.remove, scopeOfPiece(scope, index), key) > 0) index++;
  }

  /** Removes one batch of expired rows. */
  purge(now: number): void {
    this.#change(sql.purge, now, PURGE_BATCH);
  }

  nextExpiry(): number | undefined {
    return this.#select<{ at: number | null }>(NEXT_EXPIRY)[0]!.at ?? undefined;
  }

  #row(scope: string, key: string, now: number): Entry | undefined {
    return this.#select<Entry>(sql.get, scope, now, key)[0];
  }

  #whole(scope: string, key: string, first: string, now: number): string {
    const pieces = [first];
    while (pieces.at(-1)!.length >= PIECE_CHARS) {
      pieces.push(this.#row(scopeOfPiece(scope, pieces.length), key, now)!.value);
    }
    return pieces.join("");
  }

  #select<Row>(statement: string, ...values: unknown[]): Row[] {
    return this.database.exec(fill(statement, NAMES), ...values).toArray() as Row[];
  }

  /** Gives the number of rows that it wrote. */
  #change(statement: string, ...values: unknown[]): number {
    return this.database.exec(fill(statement, NAMES), ...values).rowsWritten;
  }
}
