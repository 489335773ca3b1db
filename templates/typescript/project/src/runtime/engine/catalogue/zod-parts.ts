// Searches through all the parts of a zod schema.
import type { z } from "zod";

type Schema = z.core.$ZodType;

/** The kinds of schema and check that can run the author's own code. */
const RUNS_OWN_CODE = ["custom", "transform", "pipe", "lazy"];
/** The fields in which a definition holds other schemas, beside an object's `shape`. */
const PARTS = [
  "innerType",
  "element",
  "keyType",
  "valueType",
  "left",
  "right",
  "rest",
  "catchall",
  "items",
  "options",
  "checks",
  "schema",
];

/** The path to a part that zod 4 did not make: one of zod 3, say, or `z.string` left uncalled. */
export function foreignPart(schema: Schema, seen: Set<Schema> = new Set()): string[] | undefined {
  if (!schema?._zod) return [];
  if (seen.has(schema)) return undefined;
  seen.add(schema);
  const def = schema._zod.def as Record<string, any>;
  for (const [key, field] of Object.entries<Schema>(def.shape ?? {})) {
    const path = foreignPart(field, seen);
    if (path) return [key, ...path];
  }
  const parts: Schema[] = [...PARTS, "in", "out"].flatMap((part) => def[part] ?? []);
  return parts.map((part) => foreignPart(part, seen)).find(Boolean);
}

/** Whether a schema holds the author's own code, which may be async. Others parse much faster. */
export function mayBeAsync(schema: Schema, seen: Set<Schema> = new Set()): boolean {
  if (seen.has(schema)) return false;
  seen.add(schema);
  const def = schema._zod.def as Record<string, any>;
  if (RUNS_OWN_CODE.includes(def.type ?? def.check)) return true;
  const parts: Schema[] = [
    ...Object.values(def.shape ?? {}),
    ...PARTS.flatMap((part) => def[part] ?? []),
  ];
  return parts.some((part) => mayBeAsync(part, seen));
}
