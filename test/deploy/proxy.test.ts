import { createSocket } from "node:dgram";
import { once } from "node:events";
import { appendFileSync, chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { scratch } from "../support/cli.js";
import { findProgram, freePort, lacks, startDatabase } from "../support/databases.js";
import { build, generate } from "../support/project.js";
import { serveHttp } from "./support.js";

// As in Compose, the replicas share a port and differ by address. Only Linux has these by default.
const addresses = ["127.0.0.2", "127.0.0.3"];
const token = "0123456789abcdef0123";

/** Stands in for Docker's DNS: every name has both replicas' addresses. */
async function startDns() {
  const socket = createSocket("udp4").on("message", (query, from) => {
    const records = addresses.flatMap((ip) => [
      0xc0,
      12,
      0,
      1,
      0,
      1,
      0,
      0,
      0,
      5,
      0,
      4,
      ...ip.split(".").map(Number),
    ]);
    const reply = Buffer.concat([query, Buffer.from(records)]);
    reply.writeUInt16BE(0x8180, 2);
    reply.writeUInt16BE(addresses.length, 6);
    socket.send(reply, from.port, from.address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  return socket.address().port;
}

/** Runs the project's nginx.conf, changing only its addresses and the places of nginx's own files. */
async function startProxy(root, port, replicaPort, extra) {
  const folder = scratch();
  chmodSync(folder, 0o777);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${name};`,
  );
  const config = readFileSync(join(root, "nginx.conf"), "utf8")
    .replace("127.0.0.11", `127.0.0.1:${await startDns()}`)
    .replace("listen 8080", `listen 127.0.0.1:${port}`)
    .replace("server:3000", `server:${replicaPort}`)
    .replace("http {", `http { access_log off; ${temporary.join(" ")} ${extra}`);
  writeFileSync(join(folder, "nginx.conf"), config);
  const globals = "daemon off; master_process off; pid nginx.pid; error_log stderr;";
  const args = ["-p", folder, "-e", "stderr", "-c", "nginx.conf", "-g", globals];
  const nginx = execa(findProgram("nginx"), args, { reject: false });
  onTestFinished(async () => void (nginx.kill(), await nginx));
  const status = () => fetch(`http://127.0.0.1:${port}/readyz`).then((reply) => reply.status);
  await expect.poll(status, { timeout: 30_000 }).toBe(200);
}

describe.skipIf(process.platform !== "linux" || lacks("nginx") || lacks("redis"))(
  "nginx.conf",
  () => {
    let root;
    let database;

    beforeAll(async () => {
      database = await startDatabase("redis");
      root = await generate(["--store", "redis"]);
      writeFileSync(
        join(root, "src/tools/wait.ts"),
        `import { setTimeout } from "node:timers/promises";
      import { defineTool } from "../runtime/index.js";
      const common = { description: "A probe.", effect: "read" };
      export const wait = defineTool({ ...common, name: "wait", run: () => setTimeout(7000, "done") });
      export const where = defineTool({ ...common, name: "where", run: () => process.env.MCP_HOST });`,
      );
      appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./wait.js";\n');
      await build(root);
    });
    afterAll(() => database?.stop());

    async function deploy(extra = "") {
      const [port, replicaPort] = [await freePort(), await freePort()];
      const url = `http://127.0.0.1:${port}/mcp`;
      const start = (MCP_HOST) =>
        serveHttp(root, {
          MCP_HOST,
          PORT: `${replicaPort}`,
          MCP_PUBLIC_URL: url,
          MCP_STORE_URL: database.url,
          MCP_AUTH_TOKENS: `me:${token}`,
          MCP_RATE_LIMIT: "0",
          MCP_DRAIN_DELAY_SECONDS: "0",
        });
      const replicas = await Promise.all(addresses.map(start));
      await startProxy(root, port, replicaPort, extra);
      const client = new Client({ name: "test", version: "1.0.0" });
      const requestInit = { headers: { Authorization: `Bearer ${token}` } };
      await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
      onTestFinished(() => client.close());
      async function call(name, args = {}) {
        const result = await client.callTool({ name, arguments: args });
        if (result.isError) throw new Error(result.content[0].text);
        return result.structuredContent ?? result.content[0].text;
      }
      return { replicas, start, call };
    }

    test("both replicas serve, and a rolling restart under load fails no call", async () => {
      const { replicas, start, call } = await deploy();
      const seen = new Set();
      while (seen.size < 2) seen.add(await call("where"));

      let restarting = true;
      async function shop() {
        do {
          const { basket_id } = await call("create_basket");
          const item = { sku: "a", quantity: 1 };
          const added = await call("add_item", { basket_id, ...item, idempotency_key: basket_id });
          expect(added.items).toEqual([item]);
        } while (restarting);
      }
      async function restart() {
        for (const [index, replica] of replicas.entries()) {
          expect((await replica.stop()).exitCode).toBe(0);
          await start(addresses[index]);
        }
      }
      await Promise.all([shop(), shop(), shop(), restart().finally(() => (restarting = false))]);
    });

    test("no call fails when a replica is killed", async () => {
      const { replicas, call } = await deploy();
      replicas[0].child.kill("SIGKILL");
      await replicas[0].child;
      for (let n = 0; n < 30; n++) expect(await call("where")).toBe(addresses[1]);
    });

    test("a tool that is silent for longer than the proxy's idle timeout still answers", async () => {
      const { call } = await deploy("proxy_read_timeout 5s;");
      expect(await call("wait")).toBe("done");
    });
  },
);
