// What imported tools need of a schema beyond zod's own.
import { z } from "zod";

interface Bounds {
  min?: number;
  max?: number;
}

/** In a tool it is a bigint if it came as text. A request sends either as a number. */
type Integer = z.ZodType<number | bigint, number | string>;

const DIGITS = /^-?\d{1,40}$/;

/** An integer that may be past 2^53, where a JSON number is rounded: it can come as a string. */
export function int64({ min, max }: Bounds = {}): Integer {
  let number = z.number().int();
  if (min !== undefined) number = number.min(min);
  if (max !== undefined) number = number.max(max);
  const digits = z
    .string()
    .regex(DIGITS, { error: "expected an integer, or its digits as a string", abort: true })
    .refine((text) => min === undefined || BigInt(text) >= min, `expected at least ${min}`)
    .refine((text) => max === undefined || BigInt(text) <= max, `expected at most ${max}`);
  const either: Integer = z.union([number, digits]) as Integer;
  // Not a transform, because zod lists no default for a schema that has one.
  return either.overwrite((value: number | bigint | string) =>
    typeof value === "string" && DIGITS.test(value) ? BigInt(value) : (value as number),
  );
}

/** As `int64`, but listed as a plain integer: for one that is seldom so large. */
export function anyInteger(bounds: Bounds = {}): Integer {
  const { min: minimum, max: maximum } = bounds;
  return int64(bounds).meta({ anyOf: undefined, type: "integer", minimum, maximum });
}

/** Narrows a loose object to its own keys and these, which its listed schema does not name. */
export function onlyKeys<Schema extends z.ZodObject>(schema: Schema, unlisted: string[]): Schema {
  const allowed = [...Object.keys(schema.shape), ...unlisted];
  return schema.superRefine((value, ctx) => {
    for (const key of Object.keys(value).filter((each) => !allowed.includes(each))) {
      const message = `not a key of this object, which takes ${allowed.join(", ")}`;
      ctx.addIssue({ code: "custom", path: [key], message });
    }
  });
}

/** The argument `response_fields`, for a request's `fields`. */
export const responseFields = z
  .array(z.string())
  .max(100)
  .optional()
  .describe("Return only these fields, such as id or user.name");
