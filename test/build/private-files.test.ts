import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isPrivate as isPrivateToBundle } from "../../src/targets/typescript/bundle/private-files.js";
import { isPrivate as isPrivateToBuild } from "../../templates/typescript/project/scripts/project.js";
import { createRecords } from "../../templates/typescript/project/src/runtime/store/sqlite/statements.js";
import { write } from "../generator/support.js";
import { scratch } from "../support/cli.js";

const verdicts = (file) => [isPrivateToBuild(file), isPrivateToBundle(file, readFileSync(file))];

test.each([
  [".env-prod", "", true],
  [".env copy", "", true],
  [".env~", "", true],
  [".envrc", "", true],
  ["prod.env.bak", "", true],
  ["state", `SQLite format 3\0${createRecords}`, true],
  ["server.key", `-----BEGIN PRIVATE KEY-----\n${"A".repeat(64)}`, true],
  ["map.mbtiles", "SQLite format 3\0", false],
  [".envelope", "", false],
  ["app.env.js", "", false],
])("the build and the bundle agree on %s", (name, content, expected) => {
  const folder = scratch();
  write(folder, name, content);
  expect(verdicts(join(folder, name))).toEqual([expected, expected]);
});

test.skipIf(process.platform === "win32")("a link to .env is private", () => {
  const folder = scratch();
  write(folder, ".env", "");
  symlinkSync(".env", join(folder, "settings"));
  expect(verdicts(join(folder, "settings"))).toEqual([true, true]);
});
