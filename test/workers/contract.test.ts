import { appendFileSync, copyFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { contract } from "../contract/harness/contract.js";
import { bundle, generate, lacksNode, node } from "./support.js";

describe.skipIf(lacksNode())("in workerd", () => {
  contract({
    features: ["cancellation", "media", "confirm", "tasks"],
    stores: ["own"],
    async build() {
      const root = await generate();
      const probes = new URL("../contract/typescript/probes.ts", import.meta.url);
      copyFileSync(probes, join(root, "src/tools/probes.ts"));
      appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./probes.js";\n');
      appendFileSync(join(root, ".dev.vars.example"), "PROBE_URL=\n");
      await bundle(root);
      const serve = join(root, "scripts/serve.js");
      return ({ home }) => ["/usr/bin/env", `MCP_STORE_URL=sqlite:${home}/store`, node, serve];
    },
  });
});
