import fc from "fast-check";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { z } from "zod";
import { parseFields } from "../../src/core/fields.js";
import { render } from "../../src/core/render.js";
import { sampleObject, zodObject } from "../../src/targets/typescript/zod.js";

const evaluate = (source) => new Function("z", `return ${source}`)(z);
const schemaOf = (text) => evaluate(zodObject(parseFields(text, "--input")));

test("any text stays text in TypeScript and YAML", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => {
      expect(evaluate(render("{{ts text}}", { text }))).toBe(text);
      expect(load(render("{{yaml text}}", { text }))).toBe(text);
    }),
    { seed: 1, examples: [['R&D\'s "fast" <notes> \\ `${x}` {{y}} */ + 1 /*\n+ 1\u2028+ 1']] },
  );
});

test("Markdown syntax in a text is escaped", () => {
  expect(render("{{markdown text}}", { text: "# R&D <b>\n[x](y) &amp;" })).toBe(
    "\\# R&D \\<b\\> \\[x\\](y) \\&amp;",
  );
});

test.each(["{{typo}}", "{{#if typo}}x{{/if}}", "{{ts typo}}"])("%s fails loudly", (template) => {
  expect(() => render(template, {})).toThrow(/typo|no value/);
});

test("true|false is a boolean unless it is quoted", () => {
  const value = { a: false, b: "false" };

  expect(schemaOf("a:true|false,b:'true'|'false'").parse(value)).toEqual(value);
});

test("fields read like TypeScript", () => {
  const schema = schemaOf(
    "customer:string, limit?: int,tags:string[],status:open|closed,sizes:(1|2)[],odd-one:'a,b'|\"c|d\",note",
  );
  expect(z.toJSONSchema(schema)).toMatchObject({
    properties: {
      customer: { type: "string" },
      limit: { type: "integer" },
      tags: { type: "array", items: { type: "string" } },
      status: { enum: ["open", "closed"] },
      sizes: { items: { anyOf: [{ const: 1 }, { const: 2 }] } },
      "odd-one": { enum: ["a,b", "c|d"] },
      note: { type: "string" },
    },
    required: ["customer", "tags", "status", "sizes", "odd-one", "note"],
  });
});

test.each([
  ["when:date", /type "date" of when/],
  ["a:string|null", /type "string\|null"/],
  ["a:", /type "" of a/],
  ["a:int,a:int", /appears twice/],
  ["page[size]:int", /not NAME:TYPE/],
  ["__proto__:int", /not NAME:TYPE/],
  [`a:int${"[]".repeat(100)}`, /is not string/],
  ["a".repeat(1e6), /at most 10000/],
])("bad fields are refused by name (%#)", (text, message) => {
  expect(() => parseFields(text, "--input")).toThrow(message);
});

test("a sample fits the schema of its fields", () => {
  const type = fc
    .tuple(fc.constantFrom("string", "int", "number", "bool", "(a|b)", "(1|2.5)"), fc.nat(2))
    .map(([base, depth]) => base + "[]".repeat(depth));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.boolean(), type)), (entries) => {
      const text = entries
        .map(([optional, each], i) => `f${i}${optional ? "?" : ""}:${each}`)
        .join();
      expect(schemaOf(text).safeParse(sampleObject(parseFields(text, "--input"))).success).toBe(
        true,
      );
    }),
    { seed: 1 },
  );
});
