// The Worker in front of the objects. It runs on Node here, to meet what local workerd cannot show.
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { createWorker } from "../../templates/typescript/project/src/runtime/hosts/workers/worker.js";

const bindings = { MCP_STORE: { idFromName: String, get: () => ({ commit: async () => true }) } };

function workerWith(createServices, MCP_AUTH = "custom") {
  const definitions = { server: { authenticate() {} }, tools: [], resources: [], prompts: [] };
  const worker = createWorker({
    info: { name: "shop", version: "1" },
    project: { definitions, features: [], settings: z.object({}), createServices },
    defaults: { MCP_AUTH },
  });
  return async (url) => (await worker.fetch(new Request(url), bindings)).status;
}

beforeEach(() => void vi.stubGlobal("addEventListener", () => {}));

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

test("without auth, it does not start on an address that others can reach", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  vi.stubEnv("MCP_HOST", "0.0.0.0");
  expect(await workerWith(async () => ({}), "none")("http://127.0.0.1/healthz")).toBe(503);
  expect(logged.mock.lastCall[0]).toContain("yet others can reach this server");
});

test("it starts once for each name, however they take turns", async () => {
  const createServices = vi.fn(async () => ({}));
  const status = workerWith(createServices);
  for (const name of "ababab") expect(await status(`https://${name}.example/healthz`)).toBe(200);
  expect(createServices).toHaveBeenCalledTimes(2);
});

test("a readiness check that died with its request holds up no later one", async () => {
  vi.useFakeTimers();
  const ready = vi.fn().mockReturnValueOnce(new Promise(() => {}));
  const status = workerWith(async () => ({ ready }));
  void status("https://a.example/readyz");
  await vi.waitUntil(() => ready.mock.calls.length > 0);
  const later = Date.now() + 3000;
  vi.clearAllTimers();
  vi.setSystemTime(later);
  expect(await status("https://a.example/readyz")).toBe(200);
}, 10_000);
