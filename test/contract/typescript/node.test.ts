import { appendFileSync, copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, generate } from "../../support/project.js";
import { contract } from "../harness/contract.js";

const CONFIG = `import { z } from "zod";
export const settings = z.object({ PROBE_ACCOUNT: z.string().optional() });
`;

contract({
  features: ["process", "stdio", "cancellation", "media", "confirm", "tasks"],
  stores: ["sqlite", "memory", "redis", "postgres"],
  async build(store) {
    const root = await generate(["--transport", "both", "--store", store]);
    copyFileSync(new URL("probes.ts", import.meta.url), join(root, "src/tools/probes.ts"));
    appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./probes.js";\n');
    writeFileSync(join(root, "src/config.ts"), CONFIG);
    const entry = await build(root);
    return ({ transport }) => [process.execPath, entry, transport];
  },
});
