// What a model gets wrong in a union or a pattern is either understood or explained.
import { expect, it } from "vitest";
import { toJsonSchema } from "../../templates/typescript/project/src/runtime/engine/catalogue/json-schema.js";
import { replica, textOf, tool, z } from "./support.js";

/** What the tool got for a field of this schema, or the refusal. */
async function got(field, sent) {
  let value;
  const input = z.object({ field });
  const { call } = await replica({
    tools: [tool("read", (given) => void (value = given.field), { input })],
  });
  const result = await call({ field: sent });
  return result.isError ? textOf(result) : value;
}

const when = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("days"), length: z.int() }),
  z.object({ kind: z.enum(["text", "note"]), length: z.string() }),
]);
const byKey = z.union([z.object({ id: z.int() }), z.object({ name: z.string() })]);
const either = z.union([z.object({ id: z.int() }), z.object({ id: z.string() })]);

it.each([
  ["a tagged branch", when, { kind: "days", length: "2" }, { kind: "days", length: 2 }],
  ["its sibling", when, { kind: "note", length: "2" }, { kind: "note", length: "2" }],
  ["a nullable", when.nullable(), '{"kind":"days","length":"2"}', { kind: "days", length: 2 }],
  ["a branch known by its keys", byKey, { id: "2" }, { id: 2 }],
  ["branches that both fit", either, { id: "2" }, { id: "2" }],
  ["a record", z.record(z.string(), z.boolean()), { a: "true" }, { a: true }],
])("text is read as its field's type in %s", async (_name, field, sent, expected) => {
  expect(await got(field, sent)).toStrictEqual(expected);
});

it.each([
  [
    z.union([
      z.int(),
      z
        .string()
        .regex(/^\d+h$/)
        .transform(parseFloat),
    ]),
    /number.*; or .*\\d\+h/,
  ],
  [z.union([z.literal("a"), z.literal("b")]), /"a"; or expected "b"/],
  [z.union([z.union([z.int(), z.boolean()]), z.array(z.int())]), /number.*boolean.*array/],
])("a value that fits no branch is told what each one takes (%#)", async (field, message) => {
  expect(await got(field, "long")).toMatch(message);
});

it.each([
  [z.string().regex(/^#[a-f]+$/i), { description: "Must match /^#[a-f]+$/i" }],
  [z.string().trim().regex(/^a$/), { description: "Must match /^a$/" }],
  [z.string().regex(/^(?!a)/), { description: "Must match /^(?!a)/" }],
  [z.string().regex(/a/i).describe("Own"), { description: "Own" }],
  [z.string().regex(/^a$/), { pattern: "^a$" }],
])("a pattern that clients cannot check is still shown (%#)", (field, listed) => {
  const { properties } = toJsonSchema(z.object({ field }), "input");
  expect(properties.field).toEqual({ type: "string", ...listed });
});
