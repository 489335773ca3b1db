import fc from "fast-check";
import validate from "validate-npm-package-name";
import { expect, test } from "vitest";
import { serverNameFrom, toolName } from "../../src/core/names.js";
import { packageNameFrom } from "../../src/core/package-name.js";
import { fileStem, identifier } from "../../src/targets/typescript/identifiers.js";

const anyText = fc.oneof(
  fc.string(),
  fc.string({ unit: "grapheme" }),
  fc.string({ minLength: 250 }),
);

test.each([
  "sendInvoice",
  "send-invoice",
  "Send Invoice",
  "SEND_INVOICE",
  " send.invoice ",
  "Sénd ínvoice",
])("%j gives send_invoice", (text) => expect(toolName(text, "notes")).toBe("send_invoice"));

test("an acronym is one word", () => {
  expect(toolName("getHTTPStatus", "notes")).toBe("get_http_status");
});

test.each([
  ["2fa", /Start with a letter/],
  ["---", /Start with a letter/],
  ["get заказ", /use a-z/],
  ["getJob", /runtime adds/],
  ["a".repeat(53), /leaves 52/],
])("%j is refused", (text, message) => {
  expect(() => toolName(text, "notes")).toThrow(message);
});

test("a tool name may use all that the server's name leaves", () => {
  expect(toolName("a".repeat(52), "notes")).toHaveLength(52);
});

test("any text gives a valid package name and a portable server name", () => {
  fc.assert(
    fc.property(anyText, (text) => {
      expect(validate(packageNameFrom(text)).validForNewPackages).toBe(true);
      expect(serverNameFrom(text)).toMatch(/^[a-z]([a-z0-9-]{0,22}[a-z0-9])?$/);
    }),
    { seed: 1, examples: [["http"], ["node_modules"], [".hidden"], ["@acme/notes"]] },
  );
  expect(serverNameFrom("workspace")).toBe("mcp-workspace");
});

test("reserved words and file names step aside, and no two names meet", () => {
  expect(["delete", "then", "define_tool", "a1", "a_1"].map(identifier)).toEqual([
    "delete_",
    "then_",
    "defineTool_",
    "a1",
    "a_1",
  ]);
  expect(["index", "con", "send_invoice"].map(fileStem)).toEqual([
    "index_",
    "con_",
    "send-invoice",
  ]);
});
