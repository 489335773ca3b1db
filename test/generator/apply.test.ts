import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyPlan } from "../../src/system/apply.js";
import { readText } from "../../src/system/files.js";
import { scratch } from "../support/cli.js";
import { snapshot } from "./support.js";

test("a write that fails undoes all that came before it", () => {
  const root = scratch();
  writeFileSync(join(root, "kept"), "old");
  writeFileSync(join(root, "gone"), "old");
  const before = snapshot(root);
  const changes = [
    { action: "update", path: "kept", before: "old", text: "new" },
    { action: "delete", path: "gone", before: "old" },
    { action: "create", path: "deep/file", text: "new" },
    { action: "create", path: "deep/file/below", text: "a file is in the way by now" },
  ];

  expect(() => applyPlan({ root, changes })).toThrow(/Nothing was changed/);
  expect(snapshot(root)).toEqual(before);
});

test("a file that changed since the plan was made is not overwritten", () => {
  const root = scratch();
  writeFileSync(join(root, "a"), "edited meanwhile");
  const changes = [{ action: "update", path: "a", before: "old", text: "new" }];

  expect(() => applyPlan({ root, changes })).toThrow(/a changed meanwhile/);
});

test("an update keeps permissions and links", () => {
  const root = scratch();
  writeFileSync(join(root, "real"), "old");
  chmodSync(join(root, "real"), 0o640);
  symlinkSync("real", join(root, "link"));

  applyPlan({ root, changes: [{ action: "update", path: "link", before: "old", text: "new" }] });

  expect(readFileSync(join(root, "real"), "utf8")).toBe("new");
  expect(statSync(join(root, "real")).mode & 0o777).toBe(0o640);
  expect(lstatSync(join(root, "link")).isSymbolicLink()).toBe(true);
});

test.each(["utf16le", "latin1"])("a file in %s is refused by name", (encoding) => {
  const path = join(scratch(), "a.ts");
  writeFileSync(path, "// café\n", encoding);

  expect(() => readText(path)).toThrow(/a\.ts is not UTF-8/);
});
