// An API's file is its author's, so it is read as code, however it is written.
import { expect, test } from "vitest";
import { readApiSource } from "../../src/targets/typescript/openapi/api-file.js";

const read = (text) => readApiSource("src/apis/pets.ts", text);
const baseUrl = '{ setting: "PETS_URL", default: "https://pets.test/{v}" }';

test.each([
  `defineApi({ baseUrl: ${baseUrl} })`,
  `/*\n baseUrl: { setting: "OLD", default: "https://old.test" }\n*/ defineApi({ "baseUrl": ${baseUrl} })`,
  `const baseUrl = ${baseUrl} as const; defineApi({ name: "a/b", baseUrl })`,
  `const shared = { baseUrl: ${baseUrl} }; defineApi({ ...shared })`,
])("finds the base URL in %s", (text) => {
  expect(read(text).baseUrl).toEqual({ setting: "PETS_URL", url: "https://pets.test/{v}" });
});

test("a name in a comment or a string is not declared", () => {
  const { has } = read('// bearer: {},\nconst credentials = { key: { note: "basic: no" } };');
  expect(["bearer", "basic", "key", "credentials"].map(has)).toEqual([false, false, true, true]);
});

test("extends each defineApi, whatever its layout", () => {
  const source = read(`import { defineApi as api } from "x";
export const credentials: Credentials = {};
export const a = api({ credentials }), b = api({\n\tcredentials: credentials, // ours\n});`);
  const text = source.extended(["key: {},"], ['signIn: ["key"],', "headers: {},"]);
  expect(text.match(/credentials,\nsignIn: \["key"\],\nheaders: \{\}/g)).toHaveLength(2);
  expect([source.has("key"), read(text).has("key")]).toEqual([false, true]);
  expect([source.hasOption("headers"), read(text).hasOption("headers")]).toEqual([false, true]);
});

test.each(["{ credentials: other }", "{ credentials, ...more }", "options()"])(
  "does not extend defineApi(%s)",
  (options) => {
    const source = read(`const credentials = {}; defineApi(${options});`);
    expect(source.extended([], ["headers: {},"])).toBeUndefined();
  },
);

test("names the line of a syntax error", () => {
  expect(() => read("\nconst = {")).toThrow(/src\/apis\/pets\.ts does not parse.*\(2:/);
});
