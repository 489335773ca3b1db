const MAX_DEPTH = 200;

/** A value that JSON cannot hold, and that `JSON.stringify` might change without a word. */
export class NotJson extends TypeError {
  readonly path: string[] = [];

  constructor(private readonly found: string) {
    super();
  }

  override get message(): string {
    const place = this.path.slice(0, 8).join(".");
    return `${place || "the value"} holds ${this.found}, which JSON cannot carry`;
  }
}

/**
 * A copy that holds only what JSON does: a Date becomes its ISO text, and what is undefined is left
 * out. It throws NotJson for a Set, a Map, NaN and the like, which would arrive as `{}` or `null`.
 */
export function toPlain(value: unknown, bigIntAsText: boolean = false, depth: number = 0): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new NotJson(String(value));
  if (typeof value === "bigint") {
    if (bigIntAsText) return String(value);
    throw new NotJson("a BigInt");
  }
  if (typeof value === "function" || typeof value === "symbol") {
    throw new NotJson(`a ${typeof value}`);
  }
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_DEPTH) throw new NotJson("a cycle or deep nesting");

  if (value instanceof Date && Number.isNaN(value.getTime())) throw new NotJson("an invalid Date");
  const { toJSON } = value as { toJSON?: unknown };
  if (typeof toJSON === "function") return toPlain(toJSON.call(value), bigIntAsText, depth + 1);

  const member = (item: unknown, key: string | number): unknown => {
    try {
      return toPlain(item, bigIntAsText, depth + 1);
    } catch (error) {
      if (error instanceof NotJson) error.path.unshift(String(key));
      throw error;
    }
  };
  if (Array.isArray(value)) return Array.from(value, (item, index) => member(item, index) ?? null);

  const type = Object.prototype.toString.call(value);
  if (type !== "[object Object]") throw new NotJson(`a value of type ${type.slice(8, -1)}`);
  // An object's methods are no part of its data.
  const fields = Object.entries(value).filter(
    ([, field]) => field !== undefined && typeof field !== "function",
  );
  return Object.fromEntries(fields.map(([key, field]) => [key, member(field, key)]));
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
