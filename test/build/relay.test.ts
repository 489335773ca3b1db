import { EventEmitter } from "node:events";
import { PassThrough } from "node:stream";
import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { Relay } from "../../templates/typescript/project/scripts/dev/relay.js";

const pipes = () =>
  Object.assign(new EventEmitter(), { stdin: new PassThrough(), stdout: new PassThrough() });

async function send(stream, message) {
  stream.write(`${JSON.stringify(message)}\n`);
  await tick();
}

test("a question ends with the server that asked it, and the next one gets no answer to it", async () => {
  const [client, first, second] = [pipes(), pipes(), pipes()];
  const relay = new Relay(client.stdout, client.stdin);
  relay.connect(first);
  await send(first.stdout, { id: 0, method: "elicitation/create" });
  relay.hold();
  await send(client.stdout, { id: 0, result: { action: "accept" } });
  first.emit("close");
  relay.connect(second);
  expect(String(client.stdin.read())).toMatch(/notifications\/cancelled.*"requestId":0/);

  await send(second.stdout, { id: 0, method: "elicitation/create" });
  await send(client.stdout, { id: 0, result: { action: "decline" } });
  expect(JSON.parse(second.stdin.read())).toEqual({ id: 0, result: { action: "decline" } });
});

const received = (stream) =>
  String(stream.read() ?? "")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

function restart(relay, running) {
  const next = pipes();
  relay.hold();
  running.emit("close");
  relay.connect(next);
  return next;
}

test.each([
  { method: "initialize" },
  {
    method: "tools/list",
    params: { _meta: { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } },
  },
])(
  "after $method, a call outlives a server that a second save ends while it starts",
  async (opening) => {
    const [client, first] = [pipes(), pipes()];
    const relay = new Relay(client.stdout, client.stdin);
    relay.connect(first);
    await send(client.stdout, { id: 0, ...opening });
    await send(first.stdout, { id: 0, result: {} });
    client.stdin.read();

    const second = restart(relay, first);
    await send(client.stdout, { id: 1, method: "tools/call" });
    expect(received(second.stdin).map(({ id }) => id)).not.toContain(1);
    const third = restart(relay, second);
    await send(third.stdout, { id: received(third.stdin)[0].id, result: {} });

    expect(received(third.stdin)).toEqual([{ id: 1, method: "tools/call" }]);
    expect(received(client.stdin)).toEqual([]);
  },
);

test("the next server answers a list that was left open, but never repeats a call", async () => {
  const [client, first] = [pipes(), pipes()];
  const relay = new Relay(client.stdout, client.stdin);
  relay.connect(first);
  await send(client.stdout, { id: 1, method: "tools/list" });
  await send(client.stdout, { id: 2, method: "tools/call" });

  expect(received(restart(relay, first).stdin)).toEqual([{ id: 1, method: "tools/list" }]);
  expect(received(client.stdin)).toMatchObject([
    { id: 2, error: { message: expect.stringContaining("may have run") } },
  ]);
});
