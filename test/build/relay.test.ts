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
