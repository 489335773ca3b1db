import { symlinkSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { body, convert, mock, openapi, parameter, ref, save, string } from "./support.js";

const yaml = `openapi: 3.0
info: { title: Pets, version: 1 }
servers: [{ url: "http://127.0.0.1:4010" }]
x-shared: &shared
  in: query
  description: Café
paths:
  /pets:
    get:
      operationId: listPets
      parameters:
        - <<: *shared
          name: 2024
          schema: { type: string, enum: [2024-01-31, no, 1] }
`;
const json = JSON.stringify(
  openapi({ "/pets": { get: { operationId: "listPets", summary: "See http://a/*b*/" } } }),
  null,
  "\t",
);
const usingBody = (target) =>
  openapi({ "/a": { post: body({ $ref: target }) }, "/b": { get: {} } });
const pet = { type: "object", properties: { name: string } };

describe("files as people save them", () => {
  test.each([
    ["clean", yaml],
    ["with a BOM and CRLF", `\ufeff${yaml.replaceAll("\n", "\r\n")}`],
  ])("YAML %s keeps merges, dates and numbers as written", async (_, text) => {
    const { entries } = await convert(save({ "api.YML": text }));
    expect(entries[0].spec.input).toMatchObject([
      {
        name: "2024",
        shape: { type: "enum", values: ["2024-01-31", "no", "1"], description: "Café" },
      },
    ]);
  });

  test.each([
    ["with a BOM and CRLF", `\ufeff${json.replaceAll("\n", "\r\n")}`],
    [
      "with comments and a trailing comma",
      `// exported\n${json.replace(/\n}$/, ", /* end */\n}")}`,
    ],
  ])("JSON %s reads like clean JSON", async (_, text) => {
    const { entries } = await convert(save({ "my api #1.txt": text }));
    expect(entries[0].spec).toMatchObject({ name: "list_pets", description: "See http://a/*b*/" });
  });

  test.each([
    ['{\n  "openapi": "3.0.0"\n  "paths": {}\n}', /api\.json: line 3, column \d+: missed comma/],
    ['{"openapi": "3.0.0", "paths": {\n"/a": {},\n"/a": {}}}', /line 3.*duplicated/],
    ["paths:\n\t/a: {}", 'near "\\u0009/a: {}"'],
    ["<!doctype html><html>", /HTML or XML/],
    [Buffer.from("\ufeffopenapi: 3.0.0", "utf16le"), /not UTF-8/],
    ['{"name": "a-package"}', /not an OpenAPI document/],
    ["openapi: 4.0.0", /version 4\.0\.0/],
    ["", /api\.json: .*empty/],
  ])("a broken document names its file and cause: %#", async (text, message) => {
    await expect(convert(save({ "api.json": text }))).rejects.toThrow(message);
  });

  test("a missing file, a folder and a huge file are refused", async () => {
    const file = save({ "api.json": "" });
    truncateSync(file, 65 * 2 ** 20);
    await expect(convert(file)).rejects.toThrow("larger than 64 MB");
    await expect(convert(`${file}.missing`)).rejects.toThrow("no such file");
    await expect(convert(dirname(file))).rejects.toThrow("a folder");
  });
});

describe("references", () => {
  test("lead across files, each relative to its own, and around cycles", async () => {
    const { entries, reasons } = await convert(
      save({
        "my api (é)/api.json": openapi({ "/teams": { $ref: "paths/teams.json" } }),
        "my api (é)/paths/teams.json": { post: body({ $ref: "../all schemas.json#/Team" }) },
        "my api (é)/all schemas.json": {
          Team: { properties: { lead: { $ref: "#/Person" } } },
          Person: { properties: { teams: { items: { $ref: "#/Team" } } } },
        },
      }),
    );
    expect(reasons).toEqual({});
    expect(entries[0].spec.input[0].shape.fields).toMatchObject([
      {
        name: "teams",
        shape: { type: "array", items: { type: "object", fields: [], rest: { type: "any" } } },
      },
    ]);
  });

  test.each([
    [
      "#/components/schemas/Gone",
      /api\.json at #\/paths\/~1a\/post\/requestBody\S+ refers to #\/components\/schemas\/Gone: it points at nothing/,
    ],
    ["#/components/schemas/Loop", /Loop: it only leads to itself/],
    ["gone.json", /gone\.json: there is no such file/],
    ["broken.yaml#/Pet", /broken\.yaml: line 2/],
    ["#/components/schemas/Indirect", /broken\.yaml: line 2/],
    ["%zz#/%zz", /refers to %zz/],
  ])("%s skips only the operation that needs it", async (target, reason) => {
    const schemas = { Loop: ref("Loop"), Indirect: { $ref: "broken.yaml#/Pet" } };
    const file = save({
      "api.json": { ...usingBody(target), components: { schemas } },
      "broken.yaml": "a: 1\n b: 2",
    });
    expect(await convert(file)).toMatchObject({
      names: ["get_b"],
      reasons: { "POST /a": expect.stringMatching(reason) },
    });
  });

  test.each(["../pet.json", "link.json", "../api-private/pet.json"])(
    "%s is outside the folder until allowed",
    async (target) => {
      const file = save({
        "api/api.json": usingBody(target),
        "pet.json": pet,
        "api-private/pet.json": pet,
      });
      symlinkSync(join(file, "../../pet.json"), join(file, "../link.json"));
      expect((await convert(file)).reasons["POST /a"]).toMatch(
        /outside the document's folder.*--allow-ref/,
      );
      expect((await convert(file, { allow: [join(file, "../..")] })).names).toContain("post_a");
    },
  );

  test("lead back into the main file, and to an $id or an $anchor", async () => {
    const schemas = {
      Id: { $id: "https://example.invalid/id", type: "integer" },
      Flag: { $anchor: "flag", type: "boolean" },
      "A b/c": string,
    };
    const properties = {
      id: { $ref: "https://example.invalid/id" },
      flag: { $ref: "#flag" },
      back: { $ref: "back.json" },
    };
    const document = openapi(
      { "/a": { post: body({ properties }) } },
      { openapi: "3.1.0", components: { schemas } },
    );
    const { entries, reasons } = await convert(
      save({
        "api.json": document,
        "back.json": { $ref: "api.json#/components/schemas/A%20b~1c" },
      }),
    );
    expect(reasons).toEqual({});
    expect(entries[0].spec.input.map(({ shape }) => shape.type)).toEqual([
      "integer",
      "boolean",
      "string",
    ]);
  });

  test("follow $self and $id, whose URLs are not fetched", async () => {
    const remote = await mock();
    const Own = {
      $id: `${remote.url}/schemas/own`,
      $defs: { flag: { type: "boolean" } },
      properties: { inner: { $ref: "#/$defs/flag" }, sibling: { $ref: "id" }, root: ref("Id") },
    };
    const properties = {
      self: { $ref: `${remote.url}/v2/openapi#/components/schemas/Id` },
      relative: { $ref: "openapi#/components/schemas/Id" },
      beside: { $ref: `${remote.url}/v2/name.json` },
      into: { $ref: "/schemas/own#/$defs/flag" },
    };
    const schemas = { Own, Id: { $id: "/schemas/id", type: "integer" } };
    const document = openapi(
      { "/a": { post: body({ properties, allOf: [ref("Own")] }) } },
      { openapi: "3.2.0", $self: `${remote.url}/v2/openapi`, components: { schemas } },
    );
    const { entries, reasons } = await convert(save({ "api.json": document, "name.json": string }));
    expect([reasons, remote.requests]).toEqual([{}, []]);
    expect(entries[0].spec.input.map(({ name, shape }) => `${name} ${shape.type}`)).toEqual([
      "inner boolean",
      "sibling integer",
      "root integer",
      "self integer",
      "relative integer",
      "beside string",
      "into boolean",
    ]);
  });

  test("another host gets no request until it is allowed", async () => {
    const other = await mock((_, response) => response.end(JSON.stringify(pet)));
    const document = usingBody(`${other.url}/pet.json`);
    expect((await convert(document)).reasons["POST /a"]).toContain(`--allow-ref ${other.url}`);
    expect(other.requests).toEqual([]);
    expect((await convert(document, { allow: [other.url] })).entries[0].spec.input[0].name).toBe(
      "name",
    );
  });

  test("a fetched document reads its own host, but no file and no redirect elsewhere", async () => {
    const other = await mock();
    const document = openapi(
      {
        "/own": { post: body({ $ref: "pet.json" }) },
        "/moved": { post: body({ $ref: "moved.json" }) },
        "/file": { post: body({ $ref: `file://${save({ "pet.json": pet })}` }) },
      },
      { servers: [{ url: "/v3" }] },
    );
    const host = await mock(({ url }, response) => {
      if (url === "/docs/moved.json") response.writeHead(302, { Location: other.url }).end();
      else if (url.startsWith("/start"))
        response.writeHead(302, { Location: "/docs/api?v=1" }).end();
      else response.end(JSON.stringify(url === "/docs/pet.json" ? pet : document));
    });
    const { names, reasons, api } = await convert(`${host.url}/start`);
    expect(names).toEqual(["post_own"]);
    expect(Object.keys(reasons)).toEqual(["POST /moved", "POST /file"]);
    expect(other.requests).toEqual([]);
    expect(api.servers[0].url).toBe(`${host.url}/v3`);
  });

  test("a failed fetch gives the status, and not the URL's query", async () => {
    const host = await mock((_, response) => response.writeHead(401).end());
    await expect(convert(`${host.url}/api?key=secret`)).rejects.toThrow(
      `${host.url}/api: the server answered 401.`,
    );
  });
});

test("no operation vanishes: each is imported or has a reason", async () => {
  const paths = {
    "/a": {
      GET: {},
      trace: {},
      gett: {},
      post: null,
      query: {},
      additionalOperations: { COPY: {} },
      "x-note": 1,
    },
    "/b": {
      get: body(pet),
      put: { parameters: [{ in: "query" }] },
      post: body(pet, "multipart/mixed"),
    },
    "/c": { get: { security: [{ tls: [] }] }, put: { parameters: [parameter("header", "a b")] } },
    "/d": "text",
  };
  const components = { securitySchemes: { tls: { type: "mutualTLS" } } };
  const { entries, reasons } = await convert(
    openapi(paths, { openapi: "3.2.0", components, webhooks: { born: {} } }),
  );
  expect(entries.map(({ operation, spec }) => `${operation} ${spec.effect}`)).toEqual([
    "GET /a read",
    "QUERY /a read",
    "COPY /a write",
  ]);
  expect(reasons).toEqual({
    "TRACE /a": "TRACE requests cannot be sent",
    "gett /a": '"gett" is not an HTTP method',
    "POST /a": expect.stringContaining("not an object"),
    "GET /b": "a GET request cannot have a body",
    "PUT /b": expect.stringContaining('no "name"'),
    "POST /b": "multipart/mixed bodies are not supported",
    "GET /c": expect.stringContaining("security scheme tls"),
    "PUT /c": '"a b" is not a valid header name',
    "/d": expect.stringContaining("not an object"),
    "webhook born": expect.stringContaining("the API sends"),
  });
});

describe("servers", () => {
  const swagger = { openapi: undefined, swagger: "2.0" };
  const variables = { region: { default: "eu" }, v: { default: 2 } };
  test.each([
    [
      { servers: [{ url: "https://{region}.example.com/v{v}/", variables }] },
      undefined,
      "https://eu.example.com/v2",
    ],
    [{ servers: [{ url: "/v3" }] }, "http://127.0.0.1:4010", "http://127.0.0.1:4010/v3"],
    [
      { servers: [{ url: "https://{tenant}.example.com/v3" }] },
      "http://127.0.0.1:4010/",
      "http://127.0.0.1:4010/v3",
    ],
    [{ servers: [{ url: "/v3" }] }, "http://127.0.0.1:4010/v4/", "http://127.0.0.1:4010/v4"],
    [{ servers: undefined }, "http://127.0.0.1:4010", "http://127.0.0.1:4010"],
    [
      { ...swagger, host: "example.com", basePath: "/v3", schemes: ["http", "https"] },
      undefined,
      "https://example.com/v3",
    ],
    [{ ...swagger, basePath: "/v3" }, "http://127.0.0.1:4010", "http://127.0.0.1:4010/v3"],
  ])("%j with the base URL %s gives %s", async (more, baseUrl, url) => {
    expect(
      (await convert(openapi({ "/a": { get: {} } }, more), { baseUrl })).api.servers,
    ).toMatchObject([{ url }]);
  });

  const twoServers = openapi(
    { "/a": { get: {}, post: { servers: [{ url: "https://up.example.com/u" }] } } },
    { servers: [{ url: "https://example.com/v1" }] },
  );
  test.each([
    [undefined, "https://up.example.com/u"],
    ["https://example.com/v1", "https://up.example.com/u"],
    ["http://127.0.0.1:4011", "http://127.0.0.1:4011/u"],
    ["https://example.com/sandbox/v1", "https://example.com/sandbox/u"],
    ["https://example.com/sandbox", "https://example.com/sandbox/u"],
  ])("with the base URL %s, an operation's own server is %s", async (baseUrl, url) => {
    const { api, entries } = await convert(twoServers, { baseUrl });
    expect(api.servers[1]).toMatchObject({ setting: "PETS_UP_EXAMPLE_COM_U_BASE_URL", url });
    expect(entries.map(({ request }) => request.server)).toEqual(
      api.servers.map(({ name }) => name),
    );
  });
});
