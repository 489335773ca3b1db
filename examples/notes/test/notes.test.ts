import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { eras, testClient } from "../src/runtime/testing.js";
import { Vault } from "../src/vault.js";

it.each(eras)("appends once for two calls with one key (%s)", async (era) => {
  const folder = await mkdtemp(join(tmpdir(), "notes-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const client = await testClient({ era, services: { vault: await Vault.open(folder) } });
  const args = { path: "todo.md", text: "Buy milk.\n", idempotency_key: "first-try" };

  await client.call("append_to_note", args);
  await client.call("append_to_note", args);
  expect(await client.call("read_note", { path: "todo.md" })).toBe("Buy milk.\n");
});
