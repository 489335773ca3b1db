import { expect, test } from "vitest";
import { sampleObject } from "../../src/targets/typescript/zod.js";
import { body, convert, openapi, ref, save, string } from "./support.js";

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const fields = (count, schema) => Object.fromEntries(times(count, (n) => [`p${n}`, schema]));

/** A body of the schema S0, each made from a reference to the next. */
function chain(length, link) {
  const schemas = Object.fromEntries(times(length, (n) => [`S${n}`, link(ref(`S${n + 1}`), n)]));
  schemas[`S${length}`] = { properties: { last: string } };
  return convert(openapi({ "/a": { post: body(ref("S0")) } }, { components: { schemas } }));
}
const yaml = (lines, operation = "{}") =>
  convert(
    save({
      "api.yaml": [
        "openapi: 3.0.0",
        "servers: [{url: 'http://127.0.0.1'}]",
        ...lines,
        `paths: {/a: {get: ${operation}}}`,
      ].join("\n"),
    }),
  );

test("a chain of 5,000 allOf gives every field", async () => {
  const link = (next, n) => ({
    allOf: [next, { properties: { [`p${n}`]: string, same: string } }],
  });
  expect((await chain(5000, link)).entries[0].spec.input).toHaveLength(5002);
});

test("a chain of 5,000 bare references is refused with its limit", async () => {
  expect((await chain(5000, (next) => next)).reasons["POST /a"]).toContain("over 500 other");
});

test("a chain of 5,000 oneOf is cut", async () => {
  const { entries } = await chain(5000, (next) => ({ oneOf: [next] }));
  expect(entries[0].spec.input).toMatchObject([{ name: "body", shape: { type: "any" } }]);
});

test("a schema that is too wide for two levels gets one, or is skipped", async () => {
  const { entries } = await chain(2, (next) => ({ properties: fields(2000, next) }));
  expect(entries[0].spec.input[0].shape).toMatchObject({ fields: [], rest: { type: "any" } });
  const { reasons } = await chain(1, () => ({ properties: fields(20_000, string) }));
  expect(reasons["POST /a"]).toContain("over 500000 characters");
});

test.each([
  [(next) => ({ type: "array", minItems: 1000, items: next })],
  [() => ({ type: "string", minLength: 1000, pattern: "^(x(y(z(w)*)*)*)*$" })],
])("a sample stays small where repeats multiply: %#", async (link) => {
  const { entries } = await chain(5, link);
  expect(JSON.stringify(sampleObject(entries[0].spec.input)).length).toBeLessThan(100_000);
});

test("1,200 merges are read, and a million merged keys are refused", async () => {
  const merges = (keys) => [
    `x-base: &base ${JSON.stringify(fields(keys, 1))}`,
    ...times(1200, (n) => `x-${n}: {<<: *base}`),
  ];
  expect((await yaml(merges(30))).names).toEqual(["get_a"]);
  await expect(yaml(merges(1000))).rejects.toThrow("merges copy over 1000000 keys");
});

test("aliases are never expanded, and nesting has a limit", async () => {
  const lists = times(12, (n) => `x-${n}: &a${n} [${times(10, () => (n ? `*a${n - 1}` : "a"))}]`);
  const { reasons } = await yaml(lists, "{parameters: [{name: a, in: query, style: *a11}]}");
  expect(reasons["GET /a"]).toContain("style");

  // Keys that are numbers are visited in their own order: here, the deepest alias first.
  const links = times(5000, (n) => `${9999 - n}: &a${n} [${n ? `*a${n - 1}` : ""}]`);
  for (const lines of [links, [`x-a: ${"[".repeat(5000)}${"]".repeat(5000)}`]]) {
    await expect(yaml(lines)).rejects.toThrow(/Cannot read .*nested over 300 levels/);
  }
});
