// node bench/openapi-proof.js DOCUMENT...
//
// Makes a project of each document, then builds, lints, tests and checks it. Every tool is then
// called twice, with its required arguments and with all of them, against a mock on loopback.
// Stoplight's Prism judges each request by the document. It is installed into a temporary folder.
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parse } from "node:querystring";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execa } from "execa";
import { repository } from "./support.js";
import RandExp from "randexp";

const scratch = mkdtempSync(join(tmpdir(), "openapi-proof-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const bin = (name) => join(repository, "bin", `${name}.js`);

await execa("node", ["scripts/build.js"], { cwd: repository });
await execa("npm", [
  "install",
  "--prefix",
  scratch,
  "--ignore-scripts",
  "@stoplight/prism-http@5.12.0",
]);
const prism = (path) => createRequire(join(scratch, "x"))(`@stoplight/prism-http/dist/${path}`);
const { validateInput, validateSecurity } = prism("validator");

const received = [];
const mock = createServer(async (request, response) => {
  const { method, url, headers } = request;
  received.push({ method, url: new URL(url, origin), headers, body: await text(request) });
  response.writeHead(204).end();
});
await once(mock.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${mock.address().port}`;

const formats = {
  "date-time": "2030-01-31T12:00:00Z",
  date: "2030-01-31",
  uuid: "00000000-0000-4000-8000-000000000000",
  uri: "https://example.com/a?b=c&d",
};

/** Made from the listed schema alone, as a model would. */
function sample(schema, all) {
  if (schema.enum || "const" in schema) return schema.enum?.at(-1) ?? schema.const;
  if (schema.anyOf) return sample(schema.anyOf[0], all);
  // Two items, so that the delimiter is judged too.
  if (schema.type === "array")
    return Array(2).fill(sample(schema.items, all)).slice(0, schema.maxItems);
  if (schema.type === "boolean") return true;
  if (schema.type === "object") {
    const fields = Object.entries(schema.properties ?? {}).filter(
      ([name]) => all || schema.required?.includes(name),
    );
    return Object.fromEntries(fields.map(([name, field]) => [name, sample(field, all)]));
  }
  if (schema.type !== "string") return schema.minimum ?? 1;
  if (schema.pattern)
    return Object.assign(new RandExp(schema.pattern), {
      randInt: (from, to) => Math.min(from + 1, to),
    }).gen();
  const format = /Format: ([\w-]+)\./.exec(schema.description)?.[1];
  return (
    formats[format] ?? "a b&c=d+e".padEnd(schema.minLength ?? 0, "x").slice(0, schema.maxLength)
  );
}

function prefixOf({ servers: [server] = [] }) {
  const url = server?.url.replace(/\{(.+?)\}/g, (_, name) => server.variables[name].default);
  return new URL(url ?? "/", origin).pathname.replace(/\/$/, "");
}

/** Prism's objections to a request for this operation. */
function objections(resource, { method, url, headers, body }) {
  const prefix = prefixOf(resource);
  if (!url.pathname.startsWith(prefix)) return [`${url.pathname} lacks the prefix ${prefix}`];
  const element = {
    method: method.toLowerCase(),
    url: { path: url.pathname.slice(prefix.length), query: parse(url.search.slice(1)) },
    headers,
    body: /json/.test(headers["content-type"]) ? JSON.parse(body) : body || undefined,
  };
  const routed = prism("router").default({ resources: [resource], input: element });
  if (routed.left) return [routed.left.message];
  return [validateSecurity, validateInput]
    .flatMap((validate) => validate({ resource, element }).left ?? [])
    .filter(({ severity }) => severity === 0)
    .map(({ path = [], message }) => `${path.join(".")} ${message}`);
}

async function prove(document) {
  const root = join(mkdtempSync(join(scratch, "p-")), "proof");
  const flags = [
    "--openapi",
    document,
    "--all",
    "--base-url",
    origin,
    "--allow-ref",
    dirname(dirname(document)),
  ];
  const created = await execa("node", [
    bin("create-mcp-server"),
    root,
    ...flags,
    "--no-install",
    "--no-git",
    "--json",
  ]);
  const { added, skipped, settings, tokens } = JSON.parse(created.stdout).openapi;
  symlinkSync(join(repository, "node_modules"), join(root, "node_modules"));
  const env = { MCP_STORE_URL: "memory:", MCP_RATE_LIMIT: "0", LOG_LEVEL: "silent" };
  const command = { command: process.execPath, args: [join(root, "build/index.js"), "stdio"] };
  const problems = [];
  for (const [program, ...args] of [
    ...["build", "lint", "test"].map((script) => ["npm", "run", script]),
    // With --all, a large API has too many tools: that is not for the import to mend.
    ["node", bin("mcp-gen"), "check", "--strict", "--ignore", "tool-count,list-size"],
  ]) {
    const { failed, message } = await execa(program, args, { cwd: root, reject: false });
    if (failed) problems.push(message);
  }
  if (problems.length > 0) process.exitCode = 1;

  const resources = await prism("index").getHttpOperationsFromSpec(document);
  const rejected = new Set();
  let characters;
  for (const [mode, all] of [
    ["legacy", false],
    [{ pin: "2026-07-28" }, true],
  ]) {
    const client = new Client({ name: "proof", version: "1" }, { versionNegotiation: { mode } });
    const secrets = Object.fromEntries(settings.map((name) => [name, "sample-secret"]));
    await client.connect(new StdioClientTransport({ ...command, env: { ...env, ...secrets } }));
    const { tools } = await client.listTools();
    characters = JSON.stringify(tools).length;
    for (const { name, operation } of added) {
      const resource = resources.find(
        ({ method, path }) => `${method.toUpperCase()} ${path}` === operation,
      );
      const { inputSchema } = tools.find((tool) => tool.name === name);
      const result = await client.callTool({ name, arguments: sample(inputSchema, all) });
      const found = result.isError
        ? [result.content[0].text]
        : objections(resource, received.pop());
      if (found.length > 0) rejected.add(operation);
      problems.push(
        ...found.map((problem) => `${operation} (${all ? "all" : "required"}): ${problem}`),
      );
    }
    await client.close();
  }

  const accepted = added.length - rejected.size;
  console.log(
    `${document}: ${accepted} of ${resources.length} accepted; ${tokens} tokens told, ${characters} characters listed`,
  );
  for (const line of [
    ...skipped.map((each) => `skipped ${each.operation}: ${each.reason}`),
    ...problems,
  ])
    console.log(`  ${line}`);
  return [accepted, resources.length];
}

let [accepted, total] = [0, 0];
for (const document of process.argv.slice(2)) {
  const counts = await prove(resolve(document));
  accepted += counts[0];
  total += counts[1];
}
mock.close();
console.log(`${accepted} of ${total} operations accepted`);
if (total === 0 || accepted < 0.98 * total) process.exitCode = 1;
