import { expect, test } from "vitest";
import { pairOf, readValues } from "../../src/call/values.js";

const [string, integer] = [{ type: "string" }, { type: "integer" }];
const read = (v, ...texts) =>
  readValues(
    texts.map((text) => pairOf(`v=${text}`)),
    { properties: { v }, $defs: { count: integer, loop: { $ref: "#/$defs/loop" } } },
  ).v;

test.each([
  [string, ["01234"], "01234"],
  [string, ["true"], "true"],
  [string, ['"a"=b'], '"a"=b'],
  [string, [""], ""],
  [integer, ["007"], 7],
  [{ type: "number" }, ["-.5"], -0.5],
  [{ type: "boolean" }, ["False"], false],
  [{ type: ["integer", "null"] }, ["null"], null],
  [{ anyOf: [integer, string] }, ["12"], 12],
  [{ anyOf: [integer, string] }, ["9007199254740993"], "9007199254740993"],
  [{ enum: ["1", "2"] }, ["1"], "1"],
  [{ enum: [1, 2] }, ["1"], 1],
  [{ $ref: "#/$defs/count" }, ["3"], 3],
  [{ $ref: "#/$defs/loop" }, ["1.10"], "1.10"],
  [{ type: "object" }, ['{"a":1}'], { a: 1 }],
  [{ type: "array", items: string }, ["1"], ["1"]],
  [{ type: "array", items: string }, ['["a","b"]'], ["a", "b"]],
  [{ type: "array", items: integer }, ["1", "2"], [1, 2]],
])("%j reads %j as %j", (schema, texts, value) => {
  expect(read(schema, ...texts)).toEqual(value);
});

test.each([
  [integer, [""], "Its type is integer"],
  [integer, ["1.5"], "Its type is integer"],
  [integer, ["9007199254740993"], "lose digits"],
  [{ type: "boolean" }, ["maybe"], "Its type is boolean"],
  [{ type: "object" }, ["{a:1}"], "written as JSON"],
  [string, ["a", "b"], "given twice"],
])("%j refuses %j", (schema, texts, message) => {
  expect(() => read(schema, ...texts)).toThrow(message);
});
