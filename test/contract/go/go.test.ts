import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { describe, vi } from "vitest";
import { buildGo, edit, generateGo, lacksGo } from "../../go/support.js";
import { contract } from "../harness/contract.js";

// With an empty cache, the first build compiles the standard library, the SDK and SQLite.
vi.setConfig({ hookTimeout: 600_000 });

describe.skipIf(lacksGo())("Go", () =>
  contract({
    features: ["process", "stdio", "cancellation", "media"],
    stores: ["sqlite", "memory", "redis", "postgres"],
    env: { GORACE: "halt_on_error=1 atexit_sleep_ms=0" },
    async build(store) {
      const root = await generateGo(["--store", store]);
      copyFileSync(new URL("probes.go", import.meta.url), join(root, "internal/tools/probes.go"));
      const config = 'Config struct{ Account string `env:"PROBE_ACCOUNT"` }';
      edit(root, "internal/tools/server.go", "Config struct{}", config);
      const binary = await buildGo(root);
      return ({ transport }) => [binary, transport];
    },
  }),
);
