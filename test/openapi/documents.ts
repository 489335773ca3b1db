import { body, openapi, parameter, string } from "./support.js";

const list = { type: "array", items: { type: "integer" } };
const range = {
  type: "object",
  properties: { min: { type: "integer" }, max: { type: "integer" } },
};
const binary = { type: "string", format: "binary" };
const styled = (place, name, schema, style, explode) =>
  parameter(place, name, schema, { style, explode });
const form = { properties: { text: string, ids: list, meta: range, deep: range } };

export const awkwardText = 'A `tick`, ${total}, */ "quotes" \\ {{x}} <b>&\u2028\nand a new line';

/** One operation for each way of making a request. */
export const zoo = openapi(
  {
    "/query": {
      get: {
        operationId: "query",
        description: awkwardText,
        parameters: [
          parameter("query", "page[size]"),
          parameter("query", "since<"),
          parameter("query", "__proto__"),
          parameter("query", "many", list),
          parameter("query", "free", { type: "object" }),
          styled("query", "sizes", list, "form", false),
          styled("query", "pair", range, "form", false),
          styled("query", "spaces", list, "spaceDelimited"),
          styled("query", "pipes", list, "pipeDelimited"),
          styled("query", "range", range, "deepObject", true),
          { name: "where", in: "query", content: { "application/json": { schema: range } } },
          parameter("header", "X-Ids", list),
          parameter("header", "X-Note", { ...string, description: awkwardText }),
          parameter("cookie", "theme"),
        ],
      },
    },
    "/Box('{id}')/{labels}/{matrix}": {
      get: {
        operationId: "styles",
        parameters: [
          styled("path", "labels", list, "label", true),
          styled("path", "matrix", { ...range, required: ["min"] }, "matrix", true),
        ],
      },
    },
    "/pets/{id}": {
      parameters: [parameter("path", "id")],
      get: { operationId: "getPet", security: [{ bearer: [] }] },
      put: {
        operationId: "class",
        parameters: [parameter("header", "Idempotency-Key")],
        ...body({ properties: { id: string } }),
      },
      delete: { operationId: "delete" },
      patch: {
        operationId: "patchPet",
        ...body(
          { properties: { tag: { ...string, nullable: true }, size: { ...string, default: "s" } } },
          "application/merge-patch+json",
        ),
      },
    },
    "/café/a%20b": { get: { operationId: "encoded" } },
    "/100%": { get: { operationId: "percent" } },
    "/charges": {
      post: {
        operationId: "charge",
        parameters: [parameter("header", "Idempotency-Key", {})],
        security: [{ bearer: [] }],
      },
    },
    "/form": {
      post: {
        operationId: "form",
        ...body({ ...form, additionalProperties: string }, "application/x-www-form-urlencoded", {
          deep: { style: "deepObject" },
        }),
      },
    },
    "/sign-in": {
      post: {
        operationId: "signIn",
        ...body({
          properties: {
            api_key: string,
            either: { oneOf: [range, form] },
            app: {
              properties: {
                id: { type: "integer", format: "int64", default: 1 },
                "@type": string,
                client_secret: string,
              },
            },
          },
        }),
      },
    },
    "/upload": {
      post: {
        operationId: "upload",
        ...body(
          { properties: { ...form.properties, file: binary }, required: ["file"] },
          "multipart/form-data",
        ),
      },
      patch: {
        operationId: "parts",
        parameters: [parameter("query", "q", {}, { allowReserved: true })],
        responses: { 200: { headers: { ETag: {} } } },
        ...body(
          { properties: { any: {}, xml: string, png: { ...binary, nullable: true } } },
          "multipart/form-data",
          { xml: { contentType: "application/xml" }, png: { contentType: "image/png" } },
        ),
      },
      put: { operationId: "asFile", ...body(binary, "image/*") },
    },
    "/xml": {
      put: {
        operationId: "zooApi",
        ...body(range, "application/xml"),
        responses: { 200: { content: { "text/csv": {} } } },
      },
    },
    "/keys": {
      get: {
        operationId: "keys",
        security: [{ basic: [], header: [], query: [], cookie: [] }],
        parameters: [parameter("query", "free", { type: "object" })],
      },
      put: { operationId: "getJob", security: [{ unset: [] }] },
    },
  },
  {
    info: { title: `Zoo`, version: "1" },
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "Bearer" },
        basic: { type: "http", scheme: "basic" },
        header: { type: "apiKey", in: "header", name: "X-Key" },
        query: { type: "apiKey", in: "query", name: "q_key" },
        cookie: { type: "apiKey", in: "cookie", name: "session" },
        unset: { type: "apiKey", in: "header", name: "X-Admin" },
      },
    },
  },
);

const collection = (collectionFormat) => ({
  name: collectionFormat ?? "plain",
  in: "query",
  ...list,
  collectionFormat,
});

export const oldZoo = {
  swagger: "2.0",
  info: { title: `Old ${awkwardText}`, version: "1" },
  basePath: "/v2",
  paths: {
    "/old": {
      get: {
        operationId: "oldQuery",
        parameters: [undefined, "ssv", "tsv", "pipes", "multi"].map(collection),
      },
      put: { operationId: "oldJson", parameters: [{ name: "x", in: "body", schema: range }] },
      post: {
        operationId: "oldUpload",
        parameters: [
          { name: "photo", in: "formData", type: "file" },
          {
            name: "token",
            in: "formData",
            type: "string",
            required: true,
            description: "Authentication token",
          },
        ],
      },
    },
  },
};
