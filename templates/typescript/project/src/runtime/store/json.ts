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

/** A value whose JSON would be longer than was allowed. */
export class TooLong extends RangeError {}

export interface PlainOptions {
  bigIntAsText?: boolean;
  /** Copying a value far over its limit could exhaust the memory, so this ends the copy early. */
  maxChars?: number;
}

/**
 * A copy that holds only what JSON does: a Date becomes its ISO text, and what is undefined is left
 * out. It throws NotJson for a Set, a Map, NaN and the like, which would arrive as `{}` or `null`.
 * It throws TooLong once the JSON is sure to exceed `maxChars`; the exact length is the caller's to check.
 */
export function toPlain(value: unknown, options: PlainOptions = {}): unknown {
  const { bigIntAsText = false, maxChars = Infinity } = options;
  return copy(value, { bigIntAsText, charsLeft: maxChars }, 0);
}

interface Copying {
  bigIntAsText: boolean;
  charsLeft: number;
}

function spend(copying: Copying, chars: number): void {
  if ((copying.charsLeft -= chars) < 0) throw new TooLong();
}

function copy(value: unknown, copying: Copying, depth: number): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new NotJson(String(value));
  if (typeof value === "bigint") {
    if (copying.bigIntAsText) return String(value);
    throw new NotJson("a BigInt");
  }
  if (typeof value === "function" || typeof value === "symbol") {
    throw new NotJson(`a ${typeof value}`);
  }
  if (typeof value === "string") spend(copying, value.length);
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_DEPTH) throw new NotJson("a cycle or deep nesting");

  if (value instanceof Date && Number.isNaN(value.getTime())) throw new NotJson("an invalid Date");
  // A Buffer's toJSON makes an array with a number for each byte.
  if (value instanceof Uint8Array && value.length > copying.charsLeft) throw new TooLong();
  const { toJSON } = value as { toJSON?: unknown };
  if (typeof toJSON === "function") return copy(toJSON.call(value), copying, depth + 1);

  const member = (item: unknown, key: string | number): unknown => {
    if (typeof key === "string") spend(copying, key.length + '"":,'.length);
    try {
      return copy(item, copying, depth + 1);
    } catch (error) {
      if (error instanceof NotJson) error.path.unshift(String(key));
      throw error;
    }
  };
  if (Array.isArray(value)) {
    spend(copying, value.length); // The commas and a bracket.
    return Array.from(value, (item, index) => member(item, index) ?? null);
  }

  const type = Object.prototype.toString.call(value);
  if (type !== "[object Object]") throw new NotJson(`a value of type ${type.slice(8, -1)}`);
  // An object's methods are no part of its data.
  const fields = Object.entries(value).filter(
    ([, field]) => field !== undefined && typeof field !== "function",
  );
  if (fields.length === 0 && hidesItsData(value)) {
    throw new NotJson(`a ${value.constructor.name} without public fields`);
  }
  return Object.fromEntries(fields.map(([key, field]) => [key, member(field, key)]));
}

/** A class with methods or getters, such as a collection, may keep all that it holds in private. */
function hidesItsData(value: object): boolean {
  const type: object | null = Object.getPrototypeOf(value);
  const isPlain = type === null || Object.getPrototypeOf(type) === null;
  return !isPlain && Reflect.ownKeys(type).some((key) => key !== "constructor");
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
