// Two replicas behind a real nginx, with the nginx.conf that projects get, less Docker's DNS.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { repository, scratch } from "../support/cli.js";
import { findProgram, freePort, lacks } from "../support/databases.js";
import { inParallel, output } from "./client.js";
import { buildServer, startCluster } from "./cluster.js";

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

describe.skipIf(lacks("nginx") || lacks("redis"))("behind nginx", { timeout: 180_000 }, () => {
  const proxy = {};
  let cluster;

  beforeAll(async () => {
    const entry = await buildServer("redis");
    proxy.port = await freePort();
    const MCP_PUBLIC_URL = `http://127.0.0.1:${proxy.port}/mcp`;
    cluster = await startCluster("redis", entry, [{ MCP_PUBLIC_URL }, { MCP_PUBLIC_URL }]);
    for (const replica of cluster.replicas) replica.env.PORT = `${replica.port}`;
  });
  afterAll(() => cluster?.stop());

  async function startNginx(directives = {}) {
    const dir = scratch();
    // Like the addresses that nginx gets from DNS, these are never marked as down.
    const servers = cluster.replicas.map(({ port }) => `server 127.0.0.1:${port} max_fails=0;`);
    const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    const local = folders.map((name) => `${name}_temp_path ${name};`).join(" ");
    let config = readFileSync(join(repository, "templates/typescript/deploy/nginx.conf"), "utf8");
    for (const [name, line] of Object.entries({
      resolver: `access_log off; ${local} upstream local { ${servers.join(" ")} }`,
      listen: `listen 127.0.0.1:${proxy.port};`,
      set: "set $replicas local;",
      ...directives,
    })) {
      const directive = new RegExp(`^ *${name} .*;$`, "m");
      expect(config).toMatch(directive);
      config = config.replace(directive, () => line);
    }
    writeFileSync(join(dir, "nginx.conf"), config);
    const globals = "daemon off; master_process off; pid nginx.pid;";
    const args = ["-p", dir, "-c", "nginx.conf", "-e", "error.log", "-g", globals];
    const nginx = spawn(findProgram("nginx"), args, { stdio: "inherit" });
    onTestFinished(async () => void (nginx.kill("SIGKILL") && (await once(nginx, "exit"))));
    await eventually(() => output(proxy, "silent", { ms: 0 }));
  }

  test("a rolling restart under load fails no call", async () => {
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
      await output(
        proxy,
        tool,
        { ms: 100, ...payment },
        { era: index % 2 ? "modern" : "legacy" },
      ).then(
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

  test("a silent tool outlasts a buffering proxy's read timeout", async () => {
    await startNginx({
      proxy_buffering: "proxy_buffering on; proxy_read_timeout 5s;",
      proxy_next_upstream: "proxy_next_upstream off;",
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
