import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { MemoryBudget } from "../../templates/typescript/project/src/runtime/hosts/node/http/budget.js";

test("a lone client that stops reading has a minute, and an idle stream has no limit", async () => {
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
  const idle = await socketAfterSending(1);
  const stalled = await socketAfterSending(40e6);

  vi.advanceTimersByTime(59_000);
  expect(stalled.destroyed).toBe(false);
  vi.advanceTimersByTime(2000);
  expect([stalled.destroyed, idle.destroyed]).toEqual([true, false]);
});
