// node bench/openapi.js [OPERATIONS] [--write]
//
// Time and peak memory of `mcp-gen import-openapi --all` on a generated document, as JSON and as
// YAML. With the default of 1,200 operations, the JSON has 13 MB. Its schemas refer to each other
// in cycles, as those of large real APIs do.
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { dump } from "js-yaml";
import { args, recordResult } from "./docs-page.js";
import { repository } from "./support.js";

const kinds = Math.ceil(Number(args[0] ?? 1200) / 4);
const scratch = mkdtempSync(join(tmpdir(), "openapi-bench-"));

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const about = (what) =>
  `The ${what}, in the words that a reference manual would use to explain it to a reader. `.repeat(
    2,
  );
const ref = (kind) => ({ $ref: `#/components/schemas/Thing${kind % kinds}` });
const scalars = [
  { type: "string", maxLength: 200 },
  { type: "integer", minimum: 0, default: 1 },
  { type: "string", enum: ["open", "closed", "archived"] },
  { type: "string", pattern: "^[A-Z]{2}[0-9a-f]{32}$", nullable: true },
];
const fields = (count) =>
  Object.fromEntries(
    times(count, (n) => [`field_${n}`, { ...scalars[n % 4], description: about(`field ${n}`) }]),
  );
const json = (schema) => ({ content: { "application/json": { schema } } });

const operation = (verb, kind, hasBody) => ({
  operationId: `${verb}Thing${kind}`,
  tags: [`group${kind % 40}`],
  description: about(`way to ${verb} thing ${kind}`),
  parameters: times(6, (n) => ({
    name: `filter[${n}]`,
    in: "query",
    description: about("filter"),
    schema: scalars[n % 4],
  })),
  ...(hasBody && { requestBody: json(ref(kind)) }),
  responses: {
    200: { description: "Done", ...json({ allOf: [ref(kind), { properties: fields(14) }] }) },
  },
});
const document = {
  openapi: "3.0.3",
  info: { title: "Large", version: "1" },
  servers: [{ url: "http://127.0.0.1:4010/v1" }],
  paths: Object.fromEntries(
    times(kinds, (kind) => [
      `/things${kind}/{id}`,
      {
        get: operation("get", kind),
        post: operation("create", kind, true),
        put: operation("replace", kind, true),
        delete: operation("delete", kind),
      },
    ]),
  ),
  components: {
    schemas: Object.fromEntries(
      times(kinds, (kind) => [
        `Thing${kind}`,
        {
          type: "object",
          properties: {
            ...fields(16),
            parent: ref(kind + 1),
            children: { type: "array", items: ref(kind * 7) },
          },
        },
      ]),
    ),
  },
};

const peak = join(scratch, "peak.mjs");
writeFileSync(peak, `process.on("exit", () => console.error(process.resourceUsage().maxRSS));`);
await execa("node", ["scripts/build.js"], { cwd: repository });

const results = [];
try {
  for (const [format, text] of [
    ["json", JSON.stringify(document, null, 2)],
    ["yaml", dump(document, { noRefs: true })],
  ]) {
    const [file, root] = [join(scratch, `large.${format}`), join(scratch, format)];
    writeFileSync(file, text);
    await execa("node", [
      join(repository, "bin/create-mcp-server.js"),
      root,
      "--tools",
      "none",
      "--no-install",
      "--no-git",
    ]);
    const command = [join(repository, "bin/mcp-gen.js"), "import-openapi", file, "--all", "--json"];
    const { stdout, stderr, durationMs } = await execa(
      "node",
      ["--import", pathToFileURL(peak).href, ...command],
      { cwd: root },
    );
    const megabytes = (statSync(file).size / 1e6).toFixed(1);
    const memory = Math.round(Number(stderr.split("\n").at(-1)) / 1024);
    console.log(
      `${format}: ${megabytes} MB, ${JSON.parse(stdout).added.length} tools, ${(durationMs / 1000).toFixed(1)} s, ${memory} MB peak`,
    );
    results.push(`${(durationMs / 1000).toFixed(1)} s, ${memory} MB`);
  }
  recordResult("openapi.js", results.join("; "));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
