import { once } from "node:events";
import { connect as connectSocket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { buildFixture, connect, launch, launchHttp, patiently, TOKEN } from "./process.js";
import { messagesOf, wire } from "./wire.js";

let entry;
beforeAll(async () => void (entry = await buildFixture()));

const forever = { ms: 3_000_000 };

describe.each([
  ["stdio", "modern"],
  ["stdio", "legacy"],
  ["http", "modern"],
  ["http", "legacy"],
])("%s, %s", (transport, era) => {
  it("sends progress as it happens: increasing, throttled and never after the result", async () => {
    const { client } = await connect(entry, transport, era);
    const seen = [];
    const onerror = (client.onerror = vi.fn());
    const result = client.callTool(
      { name: "counting" },
      { onprogress: ({ progress }) => seen.push(progress) },
    );
    await vi.waitUntil(() => seen.includes(1000), patiently); // the tool is still waiting
    await client.callTool({ name: "finish" });
    await result;
    await sleep(300);
    expect(seen).toEqual([1, 1000]);
    expect(onerror).not.toHaveBeenCalled();
  });
});

describe("over HTTP", () => {
  it("sends no progress without a token, and takes 0 as a token", async () => {
    const { post, call } = await launchHttp(entry);
    const stream = await post("tools/call", { name: "counting", _meta: { progressToken: 0 } });
    await call("finish");
    expect((await messagesOf(stream))[0].params).toMatchObject({ progressToken: 0, progress: 1 });

    // Silent for long enough to become a stream of heartbeats.
    const silent = await post("tools/call", { name: "counting" });
    expect(silent.headers.get("x-accel-buffering")).toBe("no");
    await call("finish");
    expect(await messagesOf(silent)).toMatchObject([
      { result: { content: [{ text: "counted" }] } },
    ]);
  });

  it.each([
    ["true", 1],
    ["false", 0],
  ])("with MCP_OTEL=%s records %i span for a call", async (MCP_OTEL, count) => {
    const NODE_OPTIONS = `--import=${new URL("fixtures/tracer.js", import.meta.url).href}`;
    const server = await launchHttp(entry, { MCP_OTEL, NODE_OPTIONS });
    await server.call("whoami");
    server.child.kill("SIGTERM");
    await server.exited;
    expect(server.stdout.match(/^span tools\/call whoami$/gm) ?? []).toHaveLength(count);
  });

  it("exits 1 on a busy port, naming it", async () => {
    const { port } = await launchHttp(entry);
    const second = launch(entry, ["http"], { PORT: String(port) });
    expect(await second.exited).toBe(1);
    expect(second.stderr).toContain(`port ${port} of 127.0.0.1: it is in use`);
  });

  it("fails readiness on SIGTERM, finishes calls, ends subscriptions and exits 0", async () => {
    const server = await launchHttp(entry, {
      MCP_DRAIN_DELAY_SECONDS: "2",
      MCP_DRAIN_SECONDS: "3000",
    });
    const subscription = await server.post("subscriptions/listen", {
      notifications: { toolsListChanged: true },
    });
    const write = server.call("wait_write", { ms: 3000, idempotency_key: "one-write" });
    await server.logged('"began"');
    server.child.kill("SIGTERM");
    await server.logged('"draining"');
    expect((await fetch(new URL("/readyz", server.url))).status).toBe(503);
    expect((await write).content).toEqual([{ type: "text", text: "waited" }]);
    expect(await server.exited).toBe(0);
    await subscription.text();
  });

  function slowSender(port, start) {
    const socket = connectSocket(port, "127.0.0.1")
      .setEncoding("utf8")
      .on("error", () => {});
    socket.write(start);
    return socket;
  }
  const head = (length) =>
    `POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${TOKEN}\r\nContent-Type: application/json\r\nContent-Length: ${length}\r\n\r\n{`;

  it("cuts off a client that is slow with its headers or its body", async () => {
    const { port } = await launchHttp(entry, { MCP_RECEIVE_SECONDS: "0.2" });
    for (const start of ["POST /mcp HTTP/1.1\r\n", head(100)]) {
      expect((await once(slowSender(port, start), "data"))[0]).toContain("408");
    }
  });

  it("frees what pipelined requests held when their connection dies", async () => {
    const server = await launchHttp(entry);
    const slow = wire("tools/call", { name: "wait_read", arguments: forever }, { token: TOKEN });
    const head = (headers) =>
      `POST /mcp HTTP/1.1\r\nhost: 127.0.0.1\r\n${Object.entries(headers)
        .map((pair) => `${pair.join(": ")}\r\n`)
        .join("")}\r\n`;
    const queued = `${head({ "transfer-encoding": "chunked" })}0\r\n\r\n`;
    const socket = connectSocket(server.port, "127.0.0.1");
    socket.write(
      head({ ...slow.headers, "content-length": slow.body.length }) + slow.body + queued.repeat(40),
    );
    await server.logged("began");
    socket.destroy();
    await server.logged("aborted");
    const large = { any: "x".repeat(1_000_000), list: 1 };
    await expect
      .poll(
        async () =>
          (
            await Promise.all(
              [1, 2, 3].map(() =>
                server.post("tools/call", { name: "wait_read", arguments: { ms: 200, ...large } }),
              ),
            )
          ).map(({ status }) => status),
        { timeout: 10_000 },
      )
      .toEqual([200, 200, 200]);
  });

  it("answers a request that comes just after shutdown began, on a connection from before", async () => {
    const server = await launchHttp(entry);
    const { headers, body } = wire("tools/call", { name: "whoami" }, { token: TOKEN });
    const fields = Object.entries({ ...headers, "content-length": body.length });
    const socket = connectSocket(server.port, "127.0.0.1");
    socket.write("POST /mcp HTTP/1.1\r\nhost: 127.0.0.1\r\n");
    await server.call("whoami");
    server.child.kill("SIGTERM");
    await server.logged("draining");
    await sleep(100);
    socket.write(`${fields.map((pair) => `${pair.join(": ")}\r\n`).join("")}\r\n${body}`);
    expect(String(await once(socket, "data"))).toMatch(/^HTTP.1.1 200[^]*ann/);
    expect(await server.exited).toBe(0);
  });

  it("refuses requests while too many bytes are in flight, and recovers", async () => {
    const { port, post, url } = await launchHttp(entry, { MCP_RECEIVE_SECONDS: "3000" });
    const status = async () => (await post("tools/call", { name: "whoami" })).status;
    const sockets = Array.from({ length: 32 }, () => slowSender(port, head(1024 * 1024)));
    await expect.poll(status, patiently).toBe(503);
    expect((await fetch(new URL("/healthz", url))).status).toBe(200);
    for (const socket of sockets) socket.destroy();
    await expect.poll(status, patiently).toBe(200);
  });
});
