import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "libsql";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { StartupError } from "../../templates/typescript/project/src/runtime/api/errors.js";
import { StoreUnavailable } from "../../templates/typescript/project/src/runtime/store/store.js";
import { alice, commit, keysOf, openStore } from "./support.js";

let root;
const open = (url) => openStore("sqlite", url, "shop", root);
beforeEach(() => void (root = mkdtempSync(join(tmpdir(), "mcp-sqlite-"))));
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

test.runIf(process.platform === "linux")(
  "with no path, a private file in the data folder",
  async () => {
    vi.stubEnv("HOME", root);
    vi.stubEnv("XDG_DATA_HOME", "");
    await open("sqlite:");
    expect(statSync(join(root, ".local/share/mcp-servers/shop.sqlite")).mode & 0o777).toBe(0o600);
    vi.stubEnv("XDG_DATA_HOME", join(root, "data"));
    await open("sqlite:");
    expect(existsSync(join(root, "data/mcp-servers/shop.sqlite"))).toBe(true);
  },
);

test("a path is relative to the project's root, or absolute", async () => {
  const path = "new folder/é #1?.db";
  await commit(await open(`sqlite:${path}`), [{ key: "k", value: "1" }]);
  expect(await keysOf(await open(`sqlite:${join(root, path)}`))).toEqual(["k"]);
  expect(await keysOf(await open(`sqlite://${join(root, path)}`))).toEqual(["k"]);
});

test("a file that is no database is named and left alone", async () => {
  writeFileSync(join(root, "notes.txt"), "my notes\n".repeat(100));
  await expect(open("sqlite:notes.txt")).rejects.toThrow(/notes.txt .*not a database/);
  expect(readFileSync(join(root, "notes.txt"), "utf8")).toBe("my notes\n".repeat(100));
  await expect(open("sqlite:.")).rejects.toThrow(StartupError);
  await expect(open("sqlite:notes.txt/a.db")).rejects.toThrow(StartupError);
});

test("waits for another process's lock without blocking, but not for good", async () => {
  const store = await open("sqlite:a.db");
  await commit(
    store,
    ["a", "b"].map((key) => ({ key, value: `"${key}"` })),
  );
  const other = new Sqlite(join(root, "a.db"));

  other.exec("BEGIN EXCLUSIVE");
  await expect(store.get(alice, "a")).rejects.toThrow(StoreUnavailable);
  const waiting = store.get(alice, "b");
  await sleep(50);
  other.exec("COMMIT");
  // Left to itself, libsql would run the statement that found the file busy with "a" again.
  expect((await waiting).value).toBe('"b"');

  other.exec("BEGIN; SELECT * FROM sqlite_master");
  const writing = commit(store, [{ key: "c", value: "0" }], [{ key: "c" }]);
  await sleep(50);
  other.exec("COMMIT");
  expect(await writing).toBeTruthy();
  other.exec("BEGIN EXCLUSIVE; COMMIT"); // Throws if the store kept a lock.
  other.close();
});
