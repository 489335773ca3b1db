import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { MemoryBudget } from "../../templates/typescript/project/src/runtime/hosts/node/http/budget.js";

async function serverWithBudget() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  vi.useFakeTimers({ toFake: ["Date", "setInterval"] });
  onTestFinished(() => void (vi.useRealTimers(), server.close()));
  const budget = new MemoryBudget(1024);

  async function socketAfterSending(bytes) {
    const client = connect(server.address().port, "127.0.0.1").on("error", () => {});
    onTestFinished(() => void client.destroy());
    client.pause().write("GET / HTTP/1.1\r\nhost: localhost\r\n\r\n");
    const [request, response] = await once(server, "request");
    budget.admit(request, response);
    response.write(Buffer.alloc(bytes));
    return request.socket;
  }
  return { budget, socketAfterSending };
}

test("a lone client that stops reading has a minute, and an idle stream has no limit", async () => {
  const { socketAfterSending } = await serverWithBudget();
  const idle = await socketAfterSending(1);
  const stalled = await socketAfterSending(40e6);

  vi.advanceTimersByTime(59_000);
  expect(stalled.destroyed).toBe(false);
  vi.advanceTimersByTime(2000);
  expect([stalled.destroyed, idle.destroyed]).toEqual([true, false]);
});

// Otherwise each slow reply cuts off one client and lets the next request in, in one turn of the
// event loop, which then never gets to free anything.
test("new requests wait until the socket of a client that was cut off has closed", async () => {
  const { budget, socketAfterSending } = await serverWithBudget();
  const first = await socketAfterSending(40e6);
  const second = await socketAfterSending(40e6);

  vi.advanceTimersByTime(2000);
  expect([first.destroyed, second.destroyed, budget.isBackedUp]).toEqual([true, false, true]);
  await once(first, "close");
  expect(budget.isBackedUp).toBe(false);
});
