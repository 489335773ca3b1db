// Authors copy the starter, so its cost must grow no faster than its job. Work is counted, not timed.
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { generate } from "../support/project.js";

let testClient;
beforeAll(async () => {
  ({ testClient } = await import(join(await generate(), "src/runtime/testing.ts")));
});

const env = { MCP_RATE_LIMIT: "0" };
const tea = { sku: "tea", quantity: 1 };

/** The records of the last commit's user, as `[scope, entries]`. */
async function recordsOf(store, commits) {
  const [scope] = commits.mock.lastCall;
  return [scope, await store.list(scope, "", "", 1e6)];
}

test("search_orders reads 100,000 orders in large batches when few match", async () => {
  const client = await testClient({ env });
  const { store } = client;
  const commits = vi.spyOn(store, "commit");
  await client.call("create_basket");
  const [scope] = await recordsOf(store, commits);
  const writes = Array.from({ length: 100_000 }, (_, n) => {
    const order_id = `${n}`.padStart(6, "0");
    const status = n < 19 || n === 99_999 ? "shipped" : "pending";
    return {
      key: `data:order/${order_id}`,
      value: JSON.stringify({ order_id, status, items: [] }),
    };
  });
  await store.commit(scope, { version: "1", checks: [], writes });

  const lists = vi.spyOn(store, "list");
  const { orders, next_cursor } = await client.call("search_orders", { status: "shipped" });
  expect([orders.length, orders.at(-1).order_id, next_cursor]).toEqual([20, "099999", undefined]);
  expect(lists.mock.calls.length).toBeLessThan(110);
});

test("ten times the add_item calls take ten times the space", async () => {
  const client = await testClient({ env });
  const commits = vi.spyOn(client.store, "commit");
  const { basket_id } = await client.call("create_basket");
  let calls = 0;
  async function spaceAfter(total) {
    while (calls < total) {
      await client.call("add_item", { basket_id, ...tea, idempotency_key: `the-key-${calls++}` });
    }
    const [, records] = await recordsOf(client.store, commits);
    return records.reduce((sum, { key, value }) => sum + key.length + value.length, 0);
  }
  const small = await spaceAfter(30);
  expect((await spaceAfter(300)) / small).toBeCloseTo(10, 0);
});
