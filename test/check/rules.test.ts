import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ruleIds, rules } from "../../src/check/rules/catalogue.js";
import { repository, scratch } from "../support/cli.js";
import { listen } from "./servers/http.js";
import { correct, error, result, tool } from "./servers/plain.js";
import { atUrl, ids, overHttp, overStdio } from "./support.js";

const listing = (...tools) => overHttp({ tools: () => tools }, { name: "notes" });
const taking = (properties) => listing(tool({ inputSchema: { type: "object", properties } }));
const many = (length, changes) =>
  Array.from({ length }, (_, n) => tool({ name: `t${n}`, ...changes }));
const call = { name: "find_notes", arguments: {} };
const text = (words) => ({ type: "text", text: words });
const giving = (value, changes) =>
  overHttp({ tools: () => [tool(changes)], call: () => result(value) }, { call });
const jwt = "eyJhbGciOiJFUzI1NiJ9.e30.c2ln";
const signedIn = (changes) =>
  overHttp({ token: jwt, ...changes }, { headers: { authorization: `Bearer ${jwt}` } });

/** For each rule: a server with that one fault, and words that the finding must have seen. */
const broken = {
  "no-answer": [() => overStdio("hang", { patience: { timeout: 0.3 } }), "initialize in 0.3 s"],
  "not-mcp": [async () => atUrl(`${(await listen()).origin}/api`), "HTTP 404"],
  "output-flood": [() => overStdio("flood"), "over 10,000 messages"],
  "list-failed": [
    () => overHttp({ list: () => error(-32603, "No Date in JSON") }),
    "No Date in JSON",
  ],
  "endless-pages": [
    () => overHttp({ list: () => result({ tools: [], nextCursor: "2" }) }),
    '"2" came twice',
  ],
  "legacy-only": [() => overHttp({ eras: ["legacy"] }), "server/discover gave HTTP 400"],
  "modern-only": [() => overHttp({ eras: ["modern"] }), "initialize gave HTTP 400"],
  "era-mismatch": [
    () => overHttp({ tools: (era) => correct.tools().slice(era === "legacy" ? 1 : 0) }),
    '"find_notes" is listed in the modern era but not in the legacy era',
  ],
  "stdio-not-found": [() => overStdio("", { command: ["node server.js"] }), "ENOENT"],
  "stdio-crash": [() => overStdio("crash"), "code 1"],
  "stdio-noise": [() => overStdio("noise"), '"Server ready"'],
  "stdio-slow-start": [() => overStdio("slow", { patience: { start: 0.5 } }), "first answer took"],
  "stdio-cwd": [
    () => {
      const cwd = scratch();
      writeFileSync(join(cwd, "notes.json"), "[]");
      return overStdio("cwd", { cwd });
    },
    "code 1",
  ],
  "stdio-lingers": [() => overStdio("lingers", { patience: { exit: 0.2 } }), "still ran"],
  "http-unreachable": [
    async () => {
      const { url, close } = await listen();
      close();
      return atUrl(url);
    },
    "ECONNREFUSED",
  ],
  "http-unauthorized": [() => overHttp({ token: jwt }), "HTTP 401"],
  "http-foreign-host": [() => overHttp({ checksHost: false }), "host: mcp-gen.invalid"],
  "http-foreign-origin": [() => overHttp({ checksOrigin: false }), "origin: https://"],
  "http-wildcard-cors": [
    () => overHttp({ headers: () => ({ "access-control-allow-origin": "*" }) }),
    "*",
  ],
  "http-session-id": [
    () => overHttp({ headers: () => ({ "mcp-session-id": "1" }) }),
    "Mcp-Session-Id",
  ],
  // The rule is about modern-only servers, whose owners have chosen to be that.
  "http-methods": [
    () => overHttp({ eras: ["modern"], otherMethods: 404 }, { ignore: ["modern-only"] }),
    "DELETE gave HTTP 404",
  ],
  "http-version-header": [() => overHttp({ needsVersion: true }), "ping gave HTTP 400"],
  "http-auth-metadata": [() => signedIn({ metadata: undefined }), "oauth-protected-resource/mcp"],
  "http-auth-resource": [
    () =>
      signedIn({
        metadata: (origin) => ({ resource: `${origin}/mcp/`, authorization_servers: [origin] }),
      }),
    '/mcp/", not',
  ],
  "sign-in-metadata": [() => signedIn({ issuer: { token_endpoint: "/token" } }), "token_endpoint"],
  "sign-in-issuer": [() => signedIn({ issuer: { issuer: "other" } }), 'calls itself "other"'],
  "sign-in-pkce": [() => signedIn({ issuer: { code_challenge_methods_supported: [] } }), "S256"],
  "sign-in-clients": [() => signedIn({ issuer: { registration_endpoint: "" } }), "neither"],
  "sign-in-not-ready": [() => signedIn({ unready: true }), "503"],
  "unknown-tool-code": [
    () => overHttp({ unknownTool: () => result({ isError: true }) }),
    "isError",
  ],
  "unsupported-version-code": [() => overHttp({ unknownVersion: () => error(-32600) }), "-32600"],
  "missing-meta-code": [() => overHttp({ missingMeta: () => error(-32603) }), "-32603"],
  "server-name": [() => overHttp({}, { name: "my_notes" }), "my_notes"],
  "tool-name": [() => listing(tool({ name: "notes.list" })), "notes.list"],
  "tool-name-length": [() => listing(tool({ name: "n".repeat(53) })), "58 characters"],
  "tool-name-duplicate": [() => listing(tool(), tool()), "find_notes"],
  "view-link": [
    () => listing(tool({ _meta: { ui: { resourceUri: "ui://notes" } } })),
    "ui://notes",
  ],
  "tool-count": [() => listing(...many(129)), "129 tools"],
  "description-length": [() => listing(tool({ description: "d".repeat(2049) })), "2,049"],
  "schema-invalid": [
    () => taking({ size: { type: "number", exclusiveMinimum: true } }),
    "size/exclusiveMinimum",
  ],
  "schema-root": [
    () => listing(tool({ inputSchema: { type: "object", oneOf: [{ required: ["id"] }] } })),
    "oneOf",
  ],
  "schema-no-properties": [() => listing(tool({ inputSchema: { type: "object" } })), "find_notes"],
  "schema-ref": [() => taking({ parent: { $ref: "#" } }), "find_notes.parent"],
  "schema-array-items": [
    () => taking({ rows: { type: "array", items: { type: "array" } } }),
    "find_notes.rows[]",
  ],
  "schema-untyped": [() => taking({ value: { description: "Anything" } }), "find_notes.value"],
  "schema-property-name": [() => taking({ "page[size]": { type: "integer" } }), "page[size]"],
  "schema-format": [() => taking({ link: { type: "string", format: "uri" } }), "uri"],
  "schema-dialect": [
    () => listing(tool({ outputSchema: { $schema: "http://json-schema.org/draft-07/schema#" } })),
    "draft-07",
  ],
  "no-description": [() => listing(tool({ description: " " })), "find_notes"],
  "no-annotations": [
    () =>
      listing(
        tool({
          annotations: { title: "Find" },
          inputSchema: { type: "object", properties: { request_id: { type: "string" } } },
        }),
      ),
    "find_notes",
  ],
  "unsafe-retry": [() => listing(tool({ annotations: { readOnlyHint: false } })), "find_notes"],
  "unstable-order": [
    () => {
      const tools = correct.tools();
      return overHttp({ list: () => result({ tools: tools.reverse() }) });
    },
    "Place 1",
  ],
  "list-size": [
    () => taking({ city: { type: "string", enum: many(20_000).map(({ name }) => name) } }),
    "tokens",
  ],
  "call-failed": [
    () => overHttp({ call: () => result({ isError: true, content: [] }) }, { call }),
    "isError",
  ],
  "result-size": [
    () =>
      overHttp(
        { call: () => result({ content: [{ type: "text", text: "r".repeat(40_001) }] }) },
        { call },
      ),
    "40,001",
  ],
  "result-schema": [
    () =>
      giving(
        { content: [text("{}")], structuredContent: {} },
        { outputSchema: { type: "object", required: ["notes"] } },
      ),
    "required property 'notes'",
  ],
  "result-no-text": [() => giving({ content: [], structuredContent: { n: 1 } }), "find_notes"],
  "result-text-dropped": [
    () => giving({ content: [text('{"n":1}'), text("A replay.")], structuredContent: { n: 1 } }),
    '"A replay."',
  ],
  "result-media-dropped": [
    () => giving({ content: [text('{"n":1}'), { type: "image" }], structuredContent: { n: 1 } }),
    '"image"',
  ],
  "question-unasked": [() => overStdio("asks", { call }), '"Sure?"'],
};

test.each([
  ["stdio", () => overStdio("none", { call })],
  ["HTTP", () => overHttp({}, { call })],
  ["HTTP with event streams", () => overHttp({ streams: true }, { call })],
  ["HTTP with OAuth", () => signedIn({})],
])("the correct server is clean over %s", async (_, check) => {
  expect(await check()).toMatchObject({
    ok: true,
    server: "notes",
    transports: [{ eras: ["modern", "legacy"], tools: 2 }],
    findings: [],
    notes: [],
  });
});

test.each(ruleIds)("a server with the fault %s trips that rule and no other", async (id) => {
  const [check, words] = broken[id];
  const report = await check();
  expect(ids(report)).toEqual([id]);
  expect(report.findings[0].level).toBe(rules[id].level);
  expect(report.findings[0].seen.join("\n")).toContain(words);
  expect(report.ok).toBe(rules[id].level !== "error");
});

test("docs/checks.md lists every rule, with its level", () => {
  const page = readFileSync(join(repository, "docs/checks.md"), "utf8");
  const rows = [...page.matchAll(/^- `([a-z-]+)` \((error|warning|info)\)/gm)];
  expect(rows.map(([, id, level]) => [id, level])).toEqual(
    ruleIds.map((id) => [id, rules[id].level]),
  );
});
