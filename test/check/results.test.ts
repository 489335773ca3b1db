import { expect, test } from "vitest";
import { limits } from "../../src/check/limits.js";
import { observeResult } from "../../src/check/rules/results.js";
import { error, result, tool } from "./servers/plain.js";
import { ids, overHttp } from "./support.js";

const found = (texts, structuredContent, outputSchema) => {
  const content = texts.map((text) => ({ type: "text", text }));
  const observations = observeResult(tool({ outputSchema }), { content, structuredContent });
  return [...observations].map(({ id }) => id);
};

test.each([
  [
    "the same JSON, laid out otherwise",
    ['{\n "b": 1.0, "a": "\\u00e9\\nx" }'],
    { a: "é\nx", b: 1 },
  ],
  ["a string that the SDK wrapped", ["No notes."], { result: "No notes." }],
  [
    "a list with one block for each item",
    ['{"id":"a"}', '{"id":"b"}'],
    { result: [{ id: "a" }, { id: "b" }] },
  ],
  ["JSON inside a string", ['{"say":"a\\nb"}'], { result: '{"say":"a\\nb"}' }],
  ["the same facts as lines", ["Done: True\nCity: Oslo"], { done: true, city: "Oslo" }],
  ["text alone", ["Anything."], undefined],
])("%s reaches every model", (_, texts, structured) => {
  expect(found(texts, structured)).toEqual([]);
});

test.each([
  ["notes://1", []],
  ["notes://2", ["result-media-dropped"]],
])("a link counts as lost unless structuredContent has it too: %s", (uri, expected) => {
  const content = [
    { type: "text", text: "notes://1" },
    { type: "resource_link", uri },
  ];
  const observations = observeResult(tool(), { content, structuredContent: { at: "notes://1" } });
  expect([...observations].map(({ id }) => id)).toEqual(expected);
});

test("an output schema needs structuredContent, whatever draft it names", () => {
  const schema = { $schema: "http://json-schema.org/draft-07/schema#", required: ["n"] };
  expect(found(['{"n":1}'], { n: 1 }, schema)).toEqual([]);
  expect(found(["{}"], {}, schema)).toEqual(["result-schema"]);
  expect(found(['{"n":1}'], undefined, schema)).toEqual(["result-schema"]);
});

test("a schema that is broken, or never ends, gives no verdict", ({ onTestFinished }) => {
  const { validationMs } = limits;
  limits.validationMs = 200;
  onTestFinished(() => void (limits.validationMs = validationMs));
  const value = { s: `${"a".repeat(60)}!` };
  for (const s of [{ $ref: "#/nowhere" }, { pattern: "^(a+)+$" }]) {
    expect(found([value.s], value, { properties: { s } })).toEqual([]);
  }
});

const call = { name: "find_notes", arguments: {} };

test.each([
  [[], ["call-failed", "question-unasked"]],
  [["confirm"], ["call-failed"]],
])("a modern question that requires %j gives %j", async (required, expected) => {
  const question = { method: "elicitation/create", params: { requestedSchema: { required } } };
  const asks = () => result({ resultType: "input_required", inputRequests: { question } });
  const report = await overHttp(
    { eras: ["modern"], call: asks },
    { call, ignore: ["modern-only"] },
  );
  expect([report.ok, ids(report)]).toEqual([true, expected]);
});

test("a server that cannot take a progress token is found", async () => {
  const refuses = ({ _meta }) => (_meta?.progressToken ? error(-32602) : result({ content: [] }));
  expect(ids(await overHttp({ call: refuses }, { call }))).toEqual(["call-failed"]);
});
