import { afterEach, expect, test, vi } from "vitest";
import { memoryStore } from "../../templates/typescript/project/src/runtime/store/memory.js";
import { StoreUnavailable } from "../../templates/typescript/project/src/runtime/store/store.js";
import { commit, keysOf } from "./support.js";

const value = JSON.stringify("x".repeat(10_000));
const rows = (keys, ttlMs) => [...keys].map((key) => ({ key, value, ttlMs }));
afterEach(() => vi.useRealTimers());

test("a full store refuses growth whole, and allows all else", async () => {
  const store = memoryStore(35_000);
  await commit(store, rows("abc"));
  await expect(commit(store, [{ key: "a" }, ...rows("de")])).rejects.toThrow(StoreUnavailable);
  expect(await keysOf(store)).toEqual([..."abc"]);
  await commit(store, rows("abc"));
  await commit(store, [...rows("d"), { key: "a" }]);
  expect(await keysOf(store)).toEqual([..."bcd"]);
});

test("expired records make room", async () => {
  vi.useFakeTimers();
  const store = memoryStore(35_000);
  await commit(store, rows("abc", 1000));
  await expect(commit(store, rows("d"))).rejects.toThrow(/memory store is full/);
  vi.advanceTimersByTime(1000);
  await commit(store, rows("def"));
  expect(await keysOf(store)).toEqual([..."def"]);
});

test("order holds while thousands of keys come and go", async () => {
  const store = memoryStore();
  const present = new Set();
  for (let step = 0; step < 9000; step++) {
    const key = `${(step * 1543) % 4001}`;
    if (present.delete(key)) await commit(store, [{ key }]);
    else if (present.add(key)) await commit(store, [{ key, value: "0" }]);
    if (step % 500 === 1) expect(await keysOf(store)).toEqual([...present].sort());
  }
});
