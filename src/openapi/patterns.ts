import { createContext, Script } from "node:vm";
import RandExp from "randexp";

/** What needs the `u` flag, and the control characters that a project's linter refuses. */
const UNPORTABLE = /\\[pP]\{|\\u\{|\\(x|u00)[01]|\\c|[\p{Cc}\p{M}\u{10000}-\u{10ffff}]|\u200d/u;

/** Whether it means the same to zod, which compiles it plainly, and to clients, which add `u`. */
export function isPortable(pattern: string): boolean {
  try {
    return !UNPORTABLE.test(pattern) && Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/** Documents repeat a few patterns very often. */
function remembered<A, R>(
  work: (pattern: string, argument: A) => R,
): (pattern: string, argument: A) => R {
  const results = new Map<string, R>();
  return (pattern, argument) => {
    const key = JSON.stringify([pattern, argument]);
    if (!results.has(key)) results.set(key, work(pattern, argument));
    return results.get(key)!;
  };
}

const test = new Script("new RegExp(pattern).test(text)");
const context = createContext();

/** Under a time limit, since a careless pattern can backtrack for hours. */
export const matches = remembered((pattern, text: string): boolean => {
  try {
    return test.runInContext(Object.assign(context, { pattern, text }), { timeout: 1000 }) === true;
  } catch {
    return false;
  }
});

/** Texts that the pattern probably accepts, the same ones each time. */
export const textsFor = remembered((pattern, minLength: number | undefined): string[] => {
  if (/\{\d{4}/.test(pattern)) return [];
  try {
    const maker = new RandExp(pattern);
    maker.defaultRange.subtract(32, 47);
    return [1, minLength ?? 4, 0].map((extra) => {
      maker.max = extra;
      maker.randInt = (from, to) => Math.min(from + extra, to);
      return maker.gen();
    });
  } catch {
    // The library knows less syntax than JavaScript does.
    return [];
  }
});
