import { expect, it } from "vitest";
import { createAction } from "../../templates/typescript/project/src/runtime/views/page/action.js";

function recorded() {
  const keys = [];
  const action = createAction(async ({ idempotency_key, fails }) => {
    keys.push(idempotency_key);
    if (fails) throw new Error("lost");
  });
  return { action, keys };
}

it("sends the same arguments once, in any order, until it is reset", async () => {
  const { action, keys } = recorded();
  await Promise.all([action({ a: 1, b: 2 }), action({ b: 2, a: 1 })]);
  await action({ a: 1, b: 2 });
  expect(keys).toHaveLength(1);
  action.reset();
  await action({ a: 1, b: 2 });
  expect(new Set(keys).size).toBe(2);
});

it("takes a return to earlier arguments as new, unless their call has no answer", async () => {
  const { action, keys } = recorded();
  await action({ fails: true }).catch(() => {});
  for (const quantity of [1, 2, 1]) await action({ quantity });
  await action({ fails: true }).catch(() => {});
  expect(new Set(keys).size).toBe(4);
  expect(keys[4]).toBe(keys[0]);
});

it("sends a return to earlier arguments also when the calls between overlapped", async () => {
  const { action, keys } = recorded();
  await Promise.all([action({ quantity: 1 }), action({ quantity: 2 })]);
  await action({ quantity: 1 });
  expect(new Set(keys).size).toBe(3);
});
