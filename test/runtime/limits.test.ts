import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { oddRequests } from "./odd-requests.js";
import { buildFixture, launchHttp, TOKEN } from "./process.js";
import { message, wire } from "./wire.js";

let entry;
beforeAll(async () => void (entry = await buildFixture()));

it.each(["modern", "legacy"])(
  "refuses what is over a limit with a small reply, in a 256 MB heap (%s)",
  async (era) => {
    const server = await launchHttp(entry);
    const call = (params, more) =>
      JSON.stringify({
        ...message("tools/call", { name: "take_list", ...params }, { era }),
        ...more,
      });
    const nested = (depth) =>
      call({ arguments: { any: 0 } }).replace(
        '"any":0',
        `"any":${"[".repeat(depth)}${"]".repeat(depth)}`,
      );
    const huge = "x".repeat(900_000);
    const version = { _meta: { "io.modelcontextprotocol/protocolVersion": huge } };
    const keys = Object.fromEntries(Array.from({ length: 9000 }, (_, index) => [`key${index}`, 1]));

    for (const [body, expected] of [
      [call({ arguments: { list: Array(1.9e6).fill(1) } }), /^413 .*larger than 1048576 bytes/],
      [call({ arguments: { list: Array(400_000).fill(1) } }), /^400 .*more than 10000 elements/],
      [
        call({ arguments: { list: JSON.stringify(Array(400_000).fill(1)) } }),
        /^200 .*more than 10000 elements/,
      ],
      [call({ arguments: { list: Array(9000).fill(1) } }), /^200 .*and 8990 more/],
      [nested(400_000), /^400 .*64 levels/],
      [nested(62), /^400 .*64 levels/],
      [nested(61), /^200 .*\[\[\[\[/],
      [call({}, { id: huge }), /^400 .*at most 256 characters/],
      [call({ name: huge }), /"error"/],
      [call({}, { method: huge }), /"error"/],
      [call({}, { [huge]: 1 }), /"error"/],
      [call(version), /"error"/],
      [
        call({ _meta: { "io.modelcontextprotocol/clientCapabilities": { experimental: keys } } }),
        /"error"|"result"/,
      ],
      [
        call({}, { method: "resources/read", params: { uri: `shop://orders/${huge}` } }),
        /at most 2048 characters/,
      ],
    ]) {
      const response = await server.post("tools/call", { name: "take_list" }, { era, body });
      const reply = `${response.status} ${await response.text()}`;
      expect(reply.slice(0, 5000)).toMatch(expected);
      expect(reply.length).toBeLessThan(5000);
    }
    expect((await server.call("whoami")).isError).toBeUndefined();
  },
);

it("refuses an endless chunked body", async () => {
  const server = await launchHttp(entry);
  let chunks = 0;
  const body = new ReadableStream({
    pull: (controller) =>
      chunks++ < 64 ? controller.enqueue(Buffer.alloc(65_536, " ")) : undefined,
  });
  const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
  expect((await fetch(server.url, { method: "POST", headers, body, duplex: "half" })).status).toBe(
    413,
  );
});

it("answers every one of 1,000 mutated requests, and lives", async () => {
  const server = await launchHttp(entry, { MCP_RATE_LIMIT: "0" });
  const statuses = new Set();
  for (const request of oddRequests(TOKEN, 1000, 7)) {
    const response = await fetch(server.url, request);
    await response.text();
    expect(response.status, request.body).toBeLessThan(500);
    statuses.add(response.status);
  }
  expect([...statuses].sort()).toEqual([200, 202, 400, 406, 415]);
  expect(server.stderr).not.toMatch(/"level":"error"/);
});

it("holds little for clients that stop reading, and goes on serving", async () => {
  const server = await launchHttp(entry);
  const { headers, body } = wire("tools/call", { name: "large" }, { token: TOKEN });
  const lines = Object.entries({ ...headers, host: "localhost", "content-length": body.length });
  const request = `POST /mcp HTTP/1.1\r\n${lines.map((line) => line.join(": ")).join("\r\n")}\r\n\r\n${body}`;
  const sockets = Array.from({ length: 200 }, () =>
    connect(server.port, "127.0.0.1").on("error", () => {}),
  );
  onTestFinished(() => sockets.forEach((socket) => socket.destroy()));
  // Once a later connection is served, all of these are accepted, and their requests come as a crowd.
  await server.call("whoami");
  for (const socket of sockets) socket.pause().write(request);
  await vi.waitUntil(() => server.stderr.split('"tool":"large"').length > 200, {
    timeout: 110_000,
  });

  expect((await server.call("large")).content[0].data).toHaveLength(8_000_000);
  if (process.platform !== "linux") return;
  const peakKb = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.child.pid}/status`, "utf8"))[1];
  expect(peakKb / 1024).toBeLessThan(800); // All 200 replies would be 1,600 MB.
});
