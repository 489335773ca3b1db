// An author's schema describes the values that their code wants. This derives from it the schema
// for what clients send: it refuses undeclared keys, and reads dates and big integers from text.
import { z } from "zod";
import { handleTypes } from "../../api/handle.js";
import { isObject } from "../../store/json.js";
import { Refusal } from "../refusal.js";
import { undeclaredKeysMessage } from "./undeclared-keys.js";

type Schema = z.core.$ZodType;
type Definition = z.core.$ZodTypes["_zod"]["def"];

const definitionOf = (schema: Schema): Definition => schema._zod.def as Definition;

/** A copy with its checks, and with some parts of its definition replaced. */
const copyOf = (schema: Schema, parts: object): Schema =>
  z.clone(schema, z.util.mergeDefs(schema._zod.def, parts));

// No client can send a Date or a BigInt, but a `.prefault()` can hold one.
const isoText = z.union([z.iso.datetime({ offset: true }), z.iso.date(), z.date()], {
  error: "expected an ISO 8601 date, or a time with its offset, such as 2026-01-31T09:00:00Z",
});
const digits = z.union([z.int(), z.string().regex(/^-?\d{1,1000}$/), z.bigint()], {
  error: "expected a whole number, as a string of digits",
});

/** For z.coerce.number(). `fromText` has converted each large number that fits; others would round. */
const notRoundedText = z
  .unknown()
  .refine((value) => !(typeof value === "string" && Math.abs(Number(value)) >= 2 ** 53), {
    error: "this field cannot hold a number beyond 2^53 exactly",
  });

export function forArguments(given: z.ZodType): z.ZodType {
  const done = new Map<Schema, Schema | undefined>();

  function derive(schema: Schema): Schema {
    // A schema that is met again while it is being derived is recursive, so it is looked up later.
    if (done.has(schema)) return done.get(schema) ?? z.lazy(() => done.get(schema)!);
    done.set(schema, undefined);
    const derived = deriveParts(schema);
    done.set(schema, derived);
    return derived;
  }

  function deriveParts(schema: Schema): Schema {
    const def = definitionOf(schema);
    switch (def.type) {
      case "object":
        return closedObject(schema, def, derive);
      case "array":
        return copyOf(schema, { element: derive(def.element) });
      case "tuple":
        return copyOf(schema, { items: def.items.map(derive), rest: def.rest && derive(def.rest) });
      case "record":
        return copyOf(schema, { valueType: derive(def.valueType) });
      case "union":
        return copyOf(schema, { options: def.options.map(derive) });
      case "intersection": {
        const [left, right] = withSharedFields(def.left, def.right);
        return copyOf(schema, { left: derive(left), right: derive(right) });
      }
      case "lazy":
        return copyOf(schema, { getter: () => derive(def.getter()), _cachedInner: undefined });
      case "pipe":
        // After a z.preprocess(), what is checked is still the client's value.
        return definitionOf(def.in).type === "transform"
          ? copyOf(schema, { out: lenientOnScalars(def.out, derive) })
          : copyOf(schema, { in: derive(def.in) });
      case "catch":
        return copyOf(schema, { innerType: derive(def.innerType), catchValue: notForTypos(def) });
      case "date":
        return z.pipe(
          isoText.transform((text) => new Date(text)),
          schema as z.ZodDate,
        );
      case "number":
        return def.coerce ? z.pipe(notRoundedText, schema) : schema;
      case "bigint":
        return z.pipe(
          digits.transform((text) => BigInt(text)),
          schema as z.ZodBigInt,
        );
      case "optional":
        return copyOf(schema, { innerType: derive(withoutHandleDefault(def.innerType)) });
      default:
        return "innerType" in def ? copyOf(schema, { innerType: derive(def.innerType) }) : schema;
    }
  }

  return derive(given) as z.ZodType;
}

/** The author's own preprocessing may have made the Date or BigInt already. */
function lenientOnScalars(schema: Schema, derive: (schema: Schema) => Schema): Schema {
  const { type } = definitionOf(innermost(schema));
  if (type !== "date" && type !== "bigint") return derive(schema);
  const either = z.union([schema, derive(schema)]);
  return schema._zod.optin ? either.optional() : either;
}

function closedObject(
  schema: Schema,
  def: z.core.$ZodObjectDef,
  derive: (schema: Schema) => Schema,
): Schema {
  const fields = Object.entries(def.shape);
  const error: z.core.$ZodErrorMap = (issue) =>
    issue.code === "unrecognized_keys"
      ? undeclaredKeysMessage(issue.keys, Object.keys(def.shape))
      : def.error?.(issue as never);
  const closed = copyOf(schema, {
    shape: Object.fromEntries(fields.map(([key, field]) => [key, derive(field)])),
    catchall: def.catchall ? derive(def.catchall) : z.never(),
    error,
  });

  // Models send null for an optional value that they do not mean to give. A z.preprocess() would
  // hide the object's fields from a discriminated union, so this wraps its parser instead.
  const optional = fields.filter(([, field]) => field._zod.optin && !allowsNull(field));
  const { run } = closed._zod;
  closed._zod.run = (payload, ctx) => {
    for (const [key] of optional) {
      if (!isObject(payload.value) || payload.value[key] !== null) continue;
      const { [key]: _null, ...others } = payload.value;
      payload.value = others;
    }
    return run(payload, ctx);
  };
  return closed;
}

function innermost(schema: Schema): Schema {
  const def = definitionOf(schema);
  return "innerType" in def ? innermost(def.innerType) : schema;
}

function allowsNull(schema: Schema): boolean {
  const def = definitionOf(schema);
  if (["nullable", "null", "any", "unknown", "custom", "transform"].includes(def.type)) return true;
  if (def.type === "literal") return def.values.includes(null);
  if (def.type === "union") return def.options.some(allowsNull);
  if (def.type === "lazy") return allowsNull(def.getter());
  if (def.type === "pipe") {
    return allowsNull(definitionOf(def.in).type === "transform" ? def.out : def.in);
  }
  return "innerType" in def && allowsNull(def.innerType);
}

/** Each side of an intersection must know the other's keys in the objects that they share. */
function withSharedFields(left: Schema, right: Schema): [Schema, Schema] {
  const [a, b] = [definitionOf(left), definitionOf(right)];
  if (a.type !== "object" || b.type !== "object") return [left, right];
  const shared: Record<string, Schema> = {};
  for (const [key, field] of Object.entries(a.shape)) {
    const other = b.shape[key];
    if (!other || definitionOf(innermost(other)).type !== "object") continue;
    const both = z.intersection(innermost(field), innermost(other));
    shared[key] = field._zod.optin && other._zod.optin ? both.optional() : both;
  }
  return [
    copyOf(left, { shape: { ...a.shape, ...shared } }),
    copyOf(right, { shape: { ...b.shape, ...shared } }),
  ];
}

/** `.catch()` stands in for a bad value. For a misspelt key it would hide the mistake. */
function notForTypos({ catchValue }: z.core.$ZodCatchDef): z.core.$ZodCatchDef["catchValue"] {
  return (ctx) => {
    const typo = ctx?.error.issues.find(({ code }) => code === "unrecognized_keys");
    if (typo) {
      throw new Refusal("invalid", `Correct these arguments and call again: ${typo.message}`);
    }
    return catchValue(ctx);
  };
}

/**
 * A handle's `schema.partial()` means "what is left out stays as it is". zod would fill a missing
 * field with its default, which would then overwrite the stored value.
 */
export function withoutHandleDefault(field: Schema): Schema {
  const isHandleField = [...handleTypes.values()].some(({ schema }) => {
    const def = definitionOf(schema);
    return def.type === "object" && Object.values(def.shape).includes(field);
  });
  return isHandleField ? withoutDefault(field) : field;
}

/** An object replaces the stored one whole, so the fields in it that had a default must be given. */
function withoutDefault(schema: Schema, within: Schema[] = []): Schema {
  const def = definitionOf(schema);
  if (def.type === "object" && !within.includes(schema)) {
    const fields = Object.entries(def.shape).map(([key, field]) => [
      key,
      withoutDefault(field, [...within, schema]),
    ]);
    return copyOf(schema, { shape: Object.fromEntries(fields) });
  }
  if (!("innerType" in def)) return schema;
  const inner = withoutDefault(def.innerType, within);
  if (def.type === "default" || def.type === "prefault") return inner;
  return inner === def.innerType ? schema : copyOf(schema, { innerType: inner });
}
