import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../../src/system/port.js";

test("free ports differ, and lie below those that the system gives out", async () => {
  const ports = await Promise.all(Array.from({ length: 20 }, freePort));
  expect(new Set(ports).size).toBe(20);
  expect(Math.max(...ports)).toBeLessThan(32_768);
});

test("a port in use is passed over", async () => {
  const next = (await freePort()) + 1;
  const holder = createServer().listen(next, "127.0.0.1");
  onTestFinished(() => void holder.close());
  // If another program has it, that serves as well.
  await once(holder, "listening").catch(() => {});
  expect(await freePort()).not.toBe(next);
});
