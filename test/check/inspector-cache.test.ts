import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { fetchInspector } from "../../src/check/inspector-cache.js";
import { inspectorVersion } from "../../src/core/inspector.js";
import { scratch } from "../support/cli.js";

const whole = `inspector-${inspectorVersion}`;
const build = "node_modules/@modelcontextprotocol/inspector/clients/cli/build";
const install = `mkdir -p ${build} && touch ${build}/index.js`;
let cache;

/** The smoke tests fetch with the real npm. These need one that fails or stalls on demand. */
function npmThat(script) {
  const bin = scratch();
  writeFileSync(join(bin, "npm"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv("PATH", bin + delimiter + process.env.PATH);
}

beforeEach(() => {
  cache = scratch();
  vi.stubEnv("MCP_GEN_CACHE_DIR", cache);
});
afterEach(() => vi.unstubAllEnvs());

test("runs that fetch at once all get one whole copy, and later ones fetch nothing", async () => {
  npmThat(install);
  const entries = await Promise.all([1, 2, 3, 4].map(() => fetchInspector()));
  npmThat("exit 1");
  expect(new Set([...entries, await fetchInspector()]).size).toBe(1);
  expect(existsSync(entries[0])).toBe(true);
  expect(readdirSync(cache)).toEqual([whole]);
});

test("a failed fetch says why and leaves nothing", async () => {
  npmThat(`${install}; echo 'network is down' >&2; exit 1`);
  await expect(fetchInspector()).rejects.toThrow(/could not fetch.*network is down/s);
  expect(readdirSync(cache)).toEqual([]);
});

test("a fetch that is given up half-way leaves nothing", async () => {
  const begun = join(scratch(), "begun");
  npmThat(`${install}; touch ${begun}; sleep 600`);
  const controller = new AbortController();
  const fetching = fetchInspector({ signal: controller.signal });
  await expect.poll(() => existsSync(begun), { timeout: 30_000 }).toBe(true);
  controller.abort();
  await expect(fetching).rejects.toThrow("could not fetch");
  expect(readdirSync(cache)).toEqual([]);
});

test("what a killed fetch or a cache cleaner left is replaced, but a running fetch is not", async () => {
  for (const name of ["partial-old", "partial-running", `${whole}/node_modules`]) {
    mkdirSync(join(cache, name), { recursive: true });
  }
  utimesSync(join(cache, "partial-old"), 0, 0);
  npmThat(install);
  expect(existsSync(await fetchInspector())).toBe(true);
  expect(readdirSync(cache).sort()).toEqual([whole, "partial-running"]);
});
