// The official conformance suite, against generated projects.
import { appendFileSync, copyFileSync, readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { cachedInspector } from "../check/inspector.js";
import { repository, scratch, scratchEnv } from "../support/cli.js";
import { build, generate } from "../support/project.js";

const suite = join(repository, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const modern = "2026-07-28";
const legacy = "2025-11-25";

function findNode() {
  if (process.env.CONFORMANCE_NODE) return process.env.CONFORMANCE_NODE;
  if (parseInt(process.versions.node) >= 22) return process.execPath;
  const message =
    'The conformance suite needs Node 22 or later. Set CONFORMANCE_NODE to such a binary: "micromamba create -p DIR -c conda-forge nodejs=24" gives DIR/bin/node.';
  if (process.env.REQUIRE_SERVICES === "1") throw new Error(`${message} (REQUIRE_SERVICES=1)`);
  process.stderr.write(`Skipping some tests: ${message}\n`);
  return undefined;
}

const node = findNode();
const servers = [];
afterAll(() => Promise.all(servers.map((server) => server.kill("SIGKILL") && server)));

/** The suite sends no credentials. */
async function serve(tools, prepare = () => {}) {
  const root = await generate(["--transport", "http", "--auth", "none", "--tools", tools]);
  prepare(root);
  const env = { ...scratchEnv(), PORT: "0" };
  const server = execa(process.execPath, [await build(root)], {
    env,
    extendEnv: false,
    reject: false,
  });
  servers.push(server);
  return new Promise((resolve, reject) => {
    createInterface(server.stderr).on("line", (line) => {
      if (line.includes('"listening"')) resolve(JSON.parse(line).url);
    });
    void server.then(({ stderr }) => reject(new Error(stderr)));
  });
}

/** Runs a scenario, and gives the checks that neither passed nor were mere information. */
async function shortfalls(url, scenario, ...flags) {
  const output = scratch();
  const args = ["server", "--url", url, "--scenario", scenario, "--output-dir", output, ...flags];
  const { all } = await execa(node, [suite, ...args], {
    all: true,
    reject: false,
    env: scratchEnv(),
  });
  const [run] = readdirSync(output);
  if (!run) throw new Error(all);
  const checks = JSON.parse(readFileSync(join(output, run, "checks.json"), "utf8"));
  expect(checks.map(({ status }) => status)).toContain("SUCCESS");
  return checks.filter(({ status }) => status !== "SUCCESS" && status !== "INFO");
}

let shop;
beforeAll(async () => {
  shop = await serve("shop");
});

describe.skipIf(!node)("a generated server", () => {
  test.each([
    ["tools-list", modern],
    ["http-header-validation", modern],
    ["dns-rebinding-protection", modern],
    ["server-sse-multiple-streams", modern],
    ["server-initialize", legacy],
    ["ping", legacy],
    ["tools-list", legacy],
    ["dns-rebinding-protection", legacy],
  ])("passes %s at %s", async (scenario, version) => {
    expect(await shortfalls(shop, scenario, "--spec-version", version)).toEqual([]);
  });
});

describe.skipIf(!node)("tools written with defineTool", () => {
  let url;
  beforeAll(async () => {
    url = await serve("none", (root) => {
      copyFileSync(
        new URL("fixture-tools.ts", import.meta.url),
        join(root, "src/tools/fixtures.ts"),
      );
      appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./fixtures.js";\n');
    });
  });

  // The suite itself skips the tenth scenario, tasks-status-notifications.
  test.each([
    "tasks-lifecycle",
    "tasks-capability-negotiation",
    "tasks-wire-fields",
    "tasks-request-state-removal",
    "tasks-mrtr-input",
    "tasks-request-headers",
    "tasks-dispatch-and-envelope",
  ])("pass %s", async (scenario) => {
    expect(await shortfalls(url, scenario)).toEqual([]);
  });

  test("cannot require tasks, since a client without them gets a result or a job id", async () => {
    expect(await shortfalls(url, "tasks-required-task-error")).toMatchObject([
      { errorMessage: expect.stringContaining("failing_job returned a successful response") },
    ]);
  });

  test("do not become a task when their confirmation is answered with a name", async () => {
    // The suite accepts any form with `{ name: "Alice" }`, and only `confirm: true` confirms.
    expect(await shortfalls(url, "tasks-mrtr-composition")).toMatchObject([
      { errorMessage: expect.stringMatching(/^round 2 MUST be CreateTaskResult.*got "complete"/) },
    ]);
  });
});

test("the Inspector follows export_orders as a task to its result", async () => {
  const methods = [];
  const tap = createServer((incoming, outgoing) => {
    methods.push(incoming.headers["mcp-method"]);
    const { method, headers } = incoming;
    const forward = (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    incoming.pipe(
      request(shop, { method, headers }, forward).on("error", () => outgoing.destroy()),
    );
  });
  await once(tap.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => tap.close().closeAllConnections());

  const url = `http://127.0.0.1:${tap.address().port}/mcp`;
  const flags = `--transport http --server-url ${url} --stored-auth-only --protocol-era modern --format json --method tools/call --tool-name export_orders`;
  const env = { HOME: scratch(), MCP_INSPECTOR_SECRET_STORE: "memory" };
  const { stdout } = await execa(process.execPath, [await cachedInspector(), ...flags.split(" ")], {
    env,
    extendEnv: false,
  });

  expect(JSON.parse(stdout).result.structuredContent).toEqual({
    status: "completed",
    result: { count: 0, csv: "order_id,status,items" },
  });
  expect(methods.filter((method) => /^(tools\/call|tasks\/)/.test(method)).slice(0, 2)).toEqual([
    "tools/call",
    "tasks/get",
  ]);
}, 180_000);
