import fc from "fast-check";
import { expect, test } from "vitest";
import { toFindings } from "../../src/check/findings.js";
import { listCost, observeTools } from "../../src/check/rules/tools.js";
import { tool } from "./servers/plain.js";

const checkTools = (tools, name) =>
  toFindings([...observeTools(tools, { name, registered: true })]);
const found = (tools, server = "notes") =>
  checkTools(tools, server).map(({ level, id }) => `${level} ${id}`);
const taking = (properties, changes) =>
  tool({ inputSchema: { type: "object", properties }, ...changes });
const many = (length) => Array.from({ length }, (_, n) => tool({ name: `t${n}` }));
const text = { type: "string" };
const writes = { annotations: { readOnlyHint: false } };

test.each([
  ["a name that fills the budget", tool({ name: "n".repeat(52) })],
  ["a description of 2 KB", tool({ description: "d".repeat(2048) })],
  ["a union of typed branches", taking({ id: { anyOf: [text, { type: "null" }] } })],
  ["a list of types", taking({ id: { type: ["string", "null"] } })],
  [
    "arguments named like keywords",
    taking({ type: text, items: text, properties: text, oneOf: text }),
  ],
  [
    "a default that looks like a schema",
    taking({ a: { type: "object", default: { $ref: "#", type: "array" } } }),
  ],
  [
    "a draft-07 label on the input",
    tool({
      inputSchema: {
        $schema: "http://json-schema.org/draft-07/schema#",
        type: "object",
        properties: {},
      },
    }),
  ],
  ["a write with a key", taking({ idempotency_key: text }, writes)],
  ["a write with a request id", taking({ requestId: text }, writes)],
  ["an idempotent write", tool({ annotations: { idempotentHint: true } })],
])("%s is clean", (_, listed) => {
  expect(found([listed])).toEqual([]);
});

test.each([
  ["find-notes", undefined],
  ["findNotes", ["VS Code"]],
  ["find.notes", ["Claude Code", "Claude Desktop", "VS Code"]],
])("the name %s affects %j", (name, clients) => {
  expect(checkTools([tool({ name })], "notes")[0].clients).toEqual(clients);
});

test.each([
  [[tool({ name: "findNotes" })], "warning tool-name"],
  [[tool({ name: "find-notes" })], "info tool-name"],
  [[tool({ name: "find-notes" }), tool({ name: "find notes" })], "error tool-name"],
  [[tool({ inputSchema: undefined })], "error schema-root"],
  [[tool({ inputSchema: { anyOf: [{ type: "object" }] } })], "error schema-root"],
  [[taking({ any: true })], "warning schema-untyped"],
  [[taking({ id: { anyOf: [text, {}] } })], "warning schema-untyped"],
  [[taking({ tags: { anyOf: [{ type: ["array", "null"] }] } })], "error schema-array-items"],
  [[taking({ pair: { type: "array", items: [text, text] } })], "error schema-invalid"],
  [[taking({ "a.b": text })], "warning schema-property-name"],
  [
    [taking({ filter: { type: "object", properties: { $gt: text } } })],
    "warning schema-property-name",
  ],
  [[taking({ ["k".repeat(65)]: text })], "error schema-property-name"],
  [[taking({ api_key: text, token: text }, writes)], "warning unsafe-retry"],
  [many(41), "info tool-count"],
])("case %#", (tools, finding) => {
  expect(found(tools)).toEqual([finding]);
});

test("a tool without annotations may be an unsafe write", () => {
  expect(found([tool({ annotations: undefined })])).toEqual([
    "warning no-annotations",
    "warning unsafe-retry",
  ]);
});

test("a reserved server name is found", () => {
  expect(found([], "workspace")).toEqual(["warning server-name"]);
});

test("the cost of a list is given largest first", () => {
  const { tokens, tools } = listCost([
    tool({ name: "small" }),
    tool({ name: "large", description: "word ".repeat(400) }),
  ]);
  expect(tools.map(({ name }) => name)).toEqual(["large", "small"]);
  expect(tools[0].tokens).toBeGreaterThan(500);
  expect(tokens).toBe(tools[0].tokens + tools[1].tokens);
});

test("any JSON as a tool gives findings that are safe to print", () => {
  const keywords = fc.constantFrom(
    "type",
    "properties",
    "items",
    "anyOf",
    "allOf",
    "$ref",
    "$defs",
    "format",
    "toString",
  );
  const wild = fc.string({ unit: "binary" });
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.constantFrom("object", "array", "string"),
      fc.array(tie("schema"), { maxLength: 3 }),
      fc.dictionary(fc.oneof(keywords, keywords, wild), tie("schema"), { maxKeys: 5 }),
    ),
  }));
  const listed = fc.record({
    name: wild,
    description: schema,
    inputSchema: schema,
    outputSchema: schema,
    annotations: schema,
  });
  fc.assert(
    fc.property(fc.array(listed, { maxLength: 3 }), (tools) => {
      const seen = checkTools(tools, "notes").flatMap((finding) => finding.seen);
      expect(seen.join("")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    }),
    { seed: 8, numRuns: 300 },
  );
});
