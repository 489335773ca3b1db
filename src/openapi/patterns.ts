import RandExp from "randexp";
import { isSafePattern } from "redos-detector";

/** What needs the `u` flag, and the control characters that a project's linter refuses. */
const UNPORTABLE = /\\[pP]\{|\\u\{|\\(x|u00)[01]|\\c|[\p{Cc}\p{M}\u{10000}-\u{10ffff}]|\u200d/u;
/** The detector does not count the work of a lookaround or a backreference that is repeated. */
const LOOKS_AROUND = /\(\?<?[=!]|\\[1-9k]/;

const MAX_PATTERN_CHARS = 1000;
/** In how many ways a pattern may match one text. */
const MAX_AMBIGUITY = 100;
const MAX_ANALYSIS_STEPS = 2000;
/** The time left for analysing patterns. Once it is spent, the rest are left to the API. */
let analysisMs = 10_000;
/** Bounds the work of making one sample, since nested repeats multiply. */
const MAX_SAMPLE_REPEATS = 200_000;

/** Documents repeat a few patterns very often. */
function remembered<A extends unknown[], R>(work: (...args: A) => R): (...args: A) => R {
  const results = new Map<string, R>();
  return (...args) => {
    const key = JSON.stringify(args);
    if (!results.has(key)) results.set(key, work(...args));
    return results.get(key)!;
  };
}

/**
 * Whether a server may check its arguments by the pattern. It must take time in proportion to the
 * text, or one call could freeze the server for everyone. It must also mean the same to zod, which
 * compiles it plainly, and to clients, which add `u`.
 */
export const isEnforceable = remembered((pattern: string): boolean => {
  if (pattern.length > MAX_PATTERN_CHARS || analysisMs <= 0) return false;
  if (UNPORTABLE.test(pattern) || LOOKS_AROUND.test(pattern)) return false;
  const start = performance.now();
  try {
    const limits = { maxScore: MAX_AMBIGUITY, maxSteps: MAX_ANALYSIS_STEPS, timeout: analysisMs };
    return isSafePattern(new RegExp(pattern, "u").source, limits).safe;
  } catch {
    return false;
  } finally {
    analysisMs -= performance.now() - start;
  }
});

/** Texts that the pattern probably accepts, the same ones each time. */
export const textsFor = remembered((pattern: string, minLength?: number): string[] =>
  /\{\d{4}/.test(pattern) ? [] : [1, minLength ?? 4, 0].flatMap((extra) => textFor(pattern, extra)),
);

/** Each repeat is taken `extra` times more than it must be. */
function textFor(pattern: string, extra: number): string[] {
  let repeats = 0;
  try {
    const maker = new RandExp(pattern);
    maker.defaultRange.subtract(32, 47);
    maker.max = extra;
    maker.randInt = (from, to) => {
      const chosen = Math.min(from + extra, to);
      if ((repeats += chosen) > MAX_SAMPLE_REPEATS) throw new RangeError("too long");
      return chosen;
    };
    return [maker.gen()];
  } catch {
    // The library also knows less syntax than JavaScript does.
    return [];
  }
}
