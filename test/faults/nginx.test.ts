// Two replicas behind a real nginx, on the nginx.conf of a generated project.
import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { freePort } from "../../src/system/port.js";
import { scratch } from "../support/cli.js";
import { findProgram, lacks } from "../support/databases.js";
import { inParallel, output } from "./client.js";
import { buildServer, startCluster } from "./cluster.js";
import { tokenOf } from "./replica.js";

// As in Compose, the replicas share a port and differ by address. Only Linux has these by default.
const addresses = ["127.0.0.2", "127.0.0.3"];
const skip = process.platform !== "linux" || lacks("nginx") || lacks("redis");

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

/** Stands in for Docker's DNS: every name has both replicas' addresses. */
async function startDns() {
  // The question's name, type A, class IN, five seconds to live, four bytes of data.
  const head = Buffer.from("c00c00010001000000050004", "hex");
  const records = addresses.flatMap((ip) => [head, Buffer.from(ip.split(".").map(Number))]);
  const socket = createSocket("udp4").on("message", (query, from) => {
    const reply = Buffer.concat([query, ...records]);
    reply.writeUInt16BE(0x8180, 2);
    reply.writeUInt16BE(addresses.length, 6);
    socket.send(reply, from.port, from.address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  return socket.address().port;
}

describe.skipIf(skip)("behind nginx", { timeout: 180_000 }, () => {
  const proxy = {};
  let cluster;
  let generated;
  let port;

  beforeAll(async () => {
    const command = await buildServer("redis");
    const [, entry] = command;
    generated = readFileSync(join(entry, "../../nginx.conf"), "utf8");
    [proxy.port, port] = [await freePort(), await freePort()];
    const shared = {
      PORT: `${port}`,
      MCP_PUBLIC_URL: `http://127.0.0.1:${proxy.port}/mcp`,
      // nginx asks nobody for /readyz, so a delay would only make the test longer.
      MCP_DRAIN_DELAY_SECONDS: "0",
    };
    const settings = addresses.map((MCP_HOST) => ({ ...shared, MCP_HOST }));
    cluster = await startCluster(
      "redis",
      settings.map((env) => ({ command, env })),
    );
  });
  afterAll(() => cluster?.stop());

  /** Changes only the addresses, the places of nginx's own files, and `directives`. */
  async function startNginx(directives = {}) {
    const dir = scratch();
    const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    const local = folders.map((name) => `${name}_temp_path ${name};`).join(" ");
    let config = generated;
    for (const [from, to] of Object.entries({
      "http {": `http { access_log off; ${local}`,
      "127.0.0.11": `127.0.0.1:${await startDns()}`,
      "listen 8080": `listen 127.0.0.1:${proxy.port}`,
      "server:3000": `server:${port}`,
      ...directives,
    })) {
      expect(config).toContain(from);
      config = config.replace(from, to);
    }
    writeFileSync(join(dir, "nginx.conf"), config);
    const globals = "daemon off; master_process off; pid nginx.pid;";
    const args = ["-p", dir, "-c", "nginx.conf", "-e", "error.log", "-g", globals];
    const nginx = spawn(findProgram("nginx"), args, { stdio: "inherit" });
    onTestFinished(async () => void (nginx.kill("SIGKILL") && (await once(nginx, "exit"))));
    await eventually(() => output(proxy, "silent", { ms: 0 }));
  }

  test("both replicas serve, and a rolling restart under load fails no call", async () => {
    await startNginx();
    const failures = [];
    const paid = [];
    let restarting = true;
    const load = inParallel(50_000, 12, async (index) => {
      if (!restarting) return;
      // A write that is cut short would come back from the other replica as an unknown outcome.
      const tool = ["pay", "book", "silent"][index % 3];
      const id = `op${index}`;
      const payment =
        tool === "silent" ? {} : { id, account: "0", idempotency_key: `key-of-${id}` };
      const era = index % 2 ? "modern" : "legacy";
      await output(proxy, tool, { ms: 100, ...payment }, { era }).then(
        () => tool === "pay" && paid.push(id),
        (error) => failures.push(`${tool}: ${error.message}`),
      );
    });
    const charges = () => paid.flatMap(cluster.provider.chargesOf);
    const serving = ({ child }) =>
      eventually(() => expect(charges().map(({ pid }) => pid)).toContain(child.pid));

    try {
      for (const replica of cluster.replicas) {
        await serving(replica);
        expect(await replica.stop("SIGTERM")).toBe(0);
        await serving(await replica.start());
      }
    } finally {
      restarting = false;
      await load;
    }
    expect(failures).toEqual([]);
    expect(charges()).toHaveLength(paid.length);
  });

  // The moment that a rolling restart hits only by chance. A tool error would reach the client.
  test("a request that arrives as its replica stops is served, or left for nginx to retry", async () => {
    const [replica] = cluster.replicas;
    const open = async () => {
      const socket = connect(port, addresses[0]);
      await once(socket, "connect");
      return socket;
    };
    const socket = await open();
    const answer = text(socket).catch(() => "");
    socket.write("POST /mcp HTTP/1.0\r\n");
    // Connections are accepted in order, so after this answer the replica holds ours.
    await fetch(`http://${addresses[0]}:${port}/healthz`);
    const stopped = replica.stop("SIGTERM");
    onTestFinished(() => stopped.then(() => replica.start()), 60_000);
    await eventually(() => expect(open().then((other) => other.destroy())).rejects.toThrow());

    const params = { name: "silent", arguments: { ms: 0 } };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    const headers = [
      `Host: 127.0.0.1:${proxy.port}`,
      `Authorization: Bearer ${tokenOf("ann")}`,
      "Accept: application/json, text/event-stream",
      "Content-Type: application/json",
      `Content-Length: ${body.length}`,
    ];
    socket.write([...headers, "", body].join("\r\n"));
    expect(await answer).toMatch(/"text":"done"|^HTTP\/1\.1 503 |^$/);
    expect(await stopped).toBe(0);
  });

  test("no call fails while a replica is dead", async () => {
    await startNginx();
    const [replica] = cluster.replicas;
    await replica.stop("SIGKILL");
    onTestFinished(() => replica.start(), 60_000);
    for (let n = 0; n < 30; n++) expect(await output(proxy, "silent", { ms: 0 })).toBe("done");
  });

  test("a silent tool outlasts a buffering proxy's read timeout", async () => {
    await startNginx({
      "proxy_buffering off": "proxy_buffering on; proxy_read_timeout 5s",
      "proxy_next_upstream_tries 2": "proxy_next_upstream_tries 1",
    });
    const silent = (options) => output(proxy, "silent", { ms: 7000 }, options);
    const withToken = { meta: { progressToken: 1 } };
    const answers = await Promise.all([
      ...["modern", "legacy"].flatMap((era) => [silent({ era }), silent({ era, ...withToken })]),
      // A client that takes no stream can get no heartbeat, which shows that the timeout is real.
      silent({ accept: "application/json" }).catch(({ message }) => message.slice(0, 8)),
    ]);
    expect(answers).toEqual(["done", "done", "done", "done", "HTTP 504"]);
  });
});
