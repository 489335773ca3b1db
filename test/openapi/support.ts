import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll } from "vitest";
import { catalogueOf } from "../../src/openapi/catalogue.js";
import { readDocument } from "../../src/openapi/document.js";
import { listOperations } from "../../src/openapi/operations.js";
import { listServers } from "../../src/openapi/servers.js";
import { scratch } from "../support/cli.js";

/** Nothing listens on this base URL, and no test calls it. */
export const openapi = (paths, more = {}) => ({
  openapi: "3.0.3",
  info: { title: "Pets", version: "1" },
  servers: [{ url: "http://127.0.0.1:4010/v1" }],
  paths,
  ...more,
});

export const string = { type: "string" };
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const body = (schema, type = "application/json", encoding) => ({
  requestBody: { required: true, content: { [type]: { schema, encoding } } },
});
export const parameter = (place, name, schema = string, more = {}) => ({
  name,
  in: place,
  schema,
  ...more,
});

/** Writes files into a new folder, and gives the path of the first. */
export function save(files) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isText = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isText ? content : JSON.stringify(content, null, 2));
  }
  return join(folder, Object.keys(files)[0]);
}

/** The tools of a document, given as an object, a path or a URL. */
export async function convert(source, { allow, baseUrl, additions, taken = [] } = {}) {
  const document = await readDocument(
    typeof source === "string" ? source : save({ "api.json": source }),
    allow,
  );
  const { found, skipped } = listOperations(document);
  const named = { apiName: "pets", prefix: "PETS" };
  const servers = listServers(document, found, named, baseUrl && new URL(baseUrl));
  const naming = {
    ...named,
    servers,
    maxLength: 40,
    isTaken: (name) => taken.includes(name),
    known: new Map(),
  };
  const { api, entries, failures } = catalogueOf(document, found, naming, additions);
  const reasons = Object.fromEntries(
    [...skipped, ...failures].map((each) => [each.operation, each.reason]),
  );
  return { api, entries, reasons, names: entries.map(({ spec }) => spec.name) };
}

const servers = [];
afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

/** A loopback server that records its requests. Set `answer` to choose what it replies. */
export async function mock(answer = (_request, response) => response.end("{}")) {
  const api = { answer, requests: [] };
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    api.requests.push({ method, url, headers, body: await buffer(request) });
    api.answer(request, response);
  });
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(api, { server, url: `http://127.0.0.1:${server.address().port}` });
}
