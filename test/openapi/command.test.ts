import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { spawn } from "@lydell/node-pty";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { draftProject } from "../../src/commands/create.js";
import { importOpenApi } from "../../src/commands/import-openapi/index.js";
import { binPath, createMcpServer, mcpGen, scratch, scratchEnv } from "../support/cli.js";
import { generate } from "../support/project.js";
import { openapi, save } from "./support.js";

const components = { securitySchemes: { token: { type: "http", scheme: "bearer" } } };
const paths = {
  "/cats": {
    get: { operationId: "listCats", tags: ["Cats"] },
    post: { operationId: "addCat", tags: ["Cats"], security: [{ token: [] }] },
  },
  "/dogs": {
    get: { operationId: "listDogs", tags: ["dogs, big"] },
    trace: { tags: ["dogs, big"] },
  },
  "/hello": { get: { operationId: "hello" } },
};
const pets = (more = {}) => save({ "pets.json": openapi(paths, { components, ...more }) });
const many = (count) =>
  save({
    "many.json": openapi(
      Object.fromEntries(
        Array.from({ length: count }, (_, n) => [`/p${n}`, { get: { tags: [`t${n % 2}`] } }]),
      ),
    ),
  });

const draft = (sets = []) =>
  draftProject({ directory: join(scratch(), "pets"), answers: {}, tools: { sets, own: [] } });
const namesOf = (tools) => tools.map(({ name }) => name);

describe("choosing", () => {
  test.each([
    [{ tag: ["cats"] }, ["list_cats", "add_cat"], 0],
    [{ tag: ["dogs, big"], operation: ["addCat"] }, ["add_cat", "list_dogs"], 1],
    [{ operation: ["get /dogs,list_cats"] }, ["list_cats", "list_dogs"], 0],
    [{}, ["list_cats", "add_cat", "list_dogs", "hello"], 1],
  ])("%j gives %j", async (options, names, skipped) => {
    const report = await importOpenApi(await draft(), { source: pets(), ...options });
    expect(namesOf(report.added)).toEqual(names);
    expect(report.skipped).toHaveLength(skipped);
  });

  test("a parent tag chooses its children's operations", async () => {
    const source = pets({ openapi: "3.2.0", tags: [{ name: "Cats", parent: "animals" }] });
    expect((await importOpenApi(await draft(), { source, tag: ["animals"] })).added).toHaveLength(
      2,
    );
  });

  test.each([
    [{ tag: ["birds"] }, {}, "The tags are: Cats (2), dogs, big (1)."],
    [{ operation: ["fly"] }, {}, 'No operation is called "fly"'],
    [{ operation: ["TRACE /dogs"] }, {}, "TRACE /dogs: TRACE requests cannot be sent"],
    [{}, { servers: [{ url: "/v3" }] }, "--base-url"],
    [{ baseUrl: "http://user:password@127.0.0.1" }, {}, "no password"],
  ])("%j on %j is refused", async (options, more, message) => {
    await expect(importOpenApi(await draft(), { source: pets(more), ...options })).rejects.toThrow(
      message,
    );
  });

  test("past 40 tools, it wants a selection or --all", async () => {
    expect((await importOpenApi(await draft(), { source: many(40) })).added).toHaveLength(40);
    await expect(importOpenApi(await draft(), { source: many(41) })).rejects.toThrow(
      /41 tools, about [\d,]+ tokens.*tool-search.*--all.*t0 \(21\)/,
    );
    expect(
      (await importOpenApi(await draft(), { source: many(41), all: true })).added,
    ).toHaveLength(41);
  });
});

test.each([
  [{}, "Github", "PETS__GITHUB"],
  [{ apiName: "postgres" }, "Pets", "PETS__POSTGRES"],
])("with %j, the API %s gets no other program's settings", async (options, title, prefix) => {
  const project = await draft();
  const { file } = await importOpenApi(project, { source: pets({ info: { title } }), ...options });
  expect(project.files.read(file).match(/(?<=setting: ")\w+/g)).toEqual([
    `${prefix}_TOKEN`,
    `${prefix}_BASE_URL`,
  ]);
});

test.each(["0.0.1", "99.0.0"])(
  "a runtime of version %s gets no files of this one",
  async (version) => {
    const remedy = version === "99.0.0" ? "Update mcp-gen first" : "Run mcp-gen upgrade first";
    const project = Object.assign(await draft(), { version });
    await expect(importOpenApi(project, { source: pets() })).rejects.toThrow(remedy);
    project.answers.openapi = true;
    await expect(importOpenApi(project, { source: pets() })).rejects.toThrow(remedy);
  },
);

test("keys that a later version added to the record are kept", async () => {
  const project = await draft();
  const path = ".mcp-gen/openapi.json";
  await importOpenApi(project, { source: pets(), tag: ["cats"] });
  const record = JSON.parse(project.files.read(path));
  record.later = record.apis.pets.later = 1;
  project.files.write(path, JSON.stringify(record));

  expect((await importOpenApi(project, { source: pets() })).added).toHaveLength(2);
  expect(JSON.parse(project.files.read(path))).toMatchObject({
    later: 1,
    apis: { pets: { later: 1 } },
  });
});

test("the report names a second host, and a credential that the environment already holds", async () => {
  vi.stubEnv("PETS__PETS_TOKEN", "meant-for-another");
  onTestFinished(() => void vi.unstubAllEnvs());
  const get = { servers: [{ url: "http://127.0.0.1:4011" }] };
  const source = pets({ paths: { ...paths, "/far": { get } } });
  expect((await importOpenApi(await draft(), { source })).notes).toEqual([
    expect.stringContaining("Some tools call http://127.0.0.1:4011"),
    expect.stringMatching(/^PETS__PETS_TOKEN is already set/),
  ]);
});

test("a Worker's credential is said to be set in .dev.vars, not in .env", async () => {
  const project = await draft();
  project.answers.platform = "workers";
  project.files.write(".dev.vars", "PETS__PETS_TOKEN=meant-for-another\n");
  expect((await importOpenApi(project, { source: pets() })).notes).toContainEqual(
    expect.stringContaining("PETS__PETS_TOKEN is already set in .dev.vars."),
  );
});

test("the report says that a scheme which no operation asks for is optional", async () => {
  const source = pets({ paths: { "/a": { get: {} } } });
  expect(await importOpenApi(await draft(), { source })).toMatchObject({
    settings: ["PETS__PETS_TOKEN"],
    notes: [expect.stringMatching(/optional, and sent when set: PETS__PETS_TOKEN/)],
  });
});

describe("importing again", () => {
  test("keeps a tool's name when the document gains one that collides with it", async () => {
    const project = await draft(["hello"]);
    const first = await importOpenApi(project, { source: pets() });
    expect(first.added[3]).toMatchObject({
      name: expect.stringMatching(/^hello_/),
      renamedFrom: "hello",
    });
    const second = await importOpenApi(project, {
      source: pets({ paths: { "/v2": { get: { operationId: "list_cats" } }, ...paths } }),
    });
    expect(namesOf(second.existing)).toEqual(namesOf(first.added));
    expect(second.added).toMatchObject([{ operation: "GET /v2", renamedFrom: "list_cats" }]);
  });

  test("a later --credential and --header go into the API's file, whatever its comments say", async () => {
    const [project, path] = [await draft(), "src/apis/pets.ts"];
    await importOpenApi(project, { source: pets() });
    const comment = "// To do: headers, basic: later. See defineApi().\n";
    project.files.write(path, comment + project.files.read(path));

    await importOpenApi(project, { source: pets(), credential: ["basic"], header: ["X-V: 2"] });

    expect(project.files.read(path)).toMatch(
      /^\/\/ To do.*credentials = \{\n  basic: \{.*  bearer: .*  credentials,\n  signIn: \["basic"\],\n  headers: \{ "X-V": "2" \},\n\}\);/s,
    );
  });

  test.each([
    ["the first import", []],
    ["a later one", [{}]],
  ])("server.json requires the --credential of %s", async (_when, earlier) => {
    const project = await draft();
    project.files.write("server.json", '{ "packages": [{}] }');
    for (const flags of [...earlier, { credential: ["header:X-Key"] }]) {
      await importOpenApi(project, { source: pets(), ...flags });
    }
    const [{ environmentVariables }] = JSON.parse(project.files.read("server.json")).packages;
    expect(environmentVariables).toContainEqual(
      expect.objectContaining({ name: "PETS__PETS_KEY", isRequired: true, isSecret: true }),
    );
  });

  test("says which line the API's file needs for a new credential", async () => {
    const project = await draft();
    await importOpenApi(project, { source: pets() });
    const source = pets({
      paths: { "/new": { get: { security: [{ b: [] }] } } },
      components: { securitySchemes: { b: { type: "http", scheme: "basic" } } },
    });
    const line = /add (basic: .*,) to the credentials/.exec(
      (await importOpenApi(project, { source })).skipped[0].reason,
    )[1];
    project.files.write(
      "src/apis/pets.ts",
      project.files.read("src/apis/pets.ts").replace("  bearer:", `${line}\n$&`),
    );
    expect((await importOpenApi(project, { source })).settings).toEqual([
      "PETS__PETS_USERNAME",
      "PETS__PETS_PASSWORD",
    ]);
  });

  test("with another --base-url, gives the new tools that URL and leaves the others theirs", async () => {
    const project = await draft();
    const again = (options) => importOpenApi(project, { source: pets(), ...options });
    const baseUrl = "http://127.0.0.1:4011";
    await again({ operation: ["listCats"] });
    const before = project.files.read("src/apis/pets.ts");

    await expect(again({ operation: ["listCats"], baseUrl })).rejects.toThrow(
      `set PETS__PETS_BASE_URL=${baseUrl}/v1`,
    );
    expect(await again({ tag: ["cats"], baseUrl })).toMatchObject({
      file: "src/apis/pets-2.ts",
      baseUrl: `${baseUrl}/v1`,
      settings: ["PETS__PETS_2_TOKEN"],
      added: [{ name: "add_cat" }],
    });
    expect(project.files.read("src/tools/add-cat.ts")).toContain("apis/pets-2.js");
    expect(project.files.read("src/apis/pets.ts")).toBe(before);
    expect((await again({ operation: ["listDogs"], baseUrl })).file).toBe("src/apis/pets-2.ts");
    expect(await again({})).toMatchObject({ file: "src/apis/pets.ts", added: [{ name: "hello" }] });
  });

  test("keeps the settings of an API that version 0.1.0 imported", async () => {
    const project = await draft();
    const url = "http://127.0.0.1:4010/v1";
    const apis = { pets: { server: url, baseUrl: url, tools: {} } };
    project.files.write(".mcp-gen/openapi.json", JSON.stringify({ format: 1, apis }));
    project.files.write(
      "src/apis/pets.ts",
      `const credentials = { bearer: { type: "bearer", setting: "PETS_TOKEN" } } as const;
      export const petsApi = defineApi({
        name: "Pets",
        baseUrl: { setting: "PETS_BASE_URL", default: "${url}" },
        credentials,
      });`,
    );
    const { settings } = await importOpenApi(project, { source: pets(), baseUrl: url });
    expect(settings).toEqual(["PETS_TOKEN"]);
    expect(project.files.read(".env.example")).toContain("# PETS_BASE_URL=");
  });

  test("does not give another API of the same title this one's credentials", async () => {
    const project = await draft();
    await importOpenApi(project, { source: pets() });
    const source = pets({ servers: [{ url: "http://127.0.0.1:4011" }] });
    await expect(importOpenApi(project, { source })).rejects.toThrow("--api-name");
    expect((await importOpenApi(project, { source, apiName: "other" })).settings).toEqual([
      "PETS__OTHER_TOKEN",
    ]);
  });
});

describe("the commands", () => {
  let root;
  beforeAll(async () => {
    root = await generate(["--openapi", pets(), "--operation", "listCats"]);
  });
  const read = (path) => readFileSync(join(root, path), "utf8");

  test("creation makes no starter tools, and lists the API's settings", () => {
    expect(readdirSync(join(root, "src/tools"))).toEqual(["index.ts", "list-cats.ts"]);
    expect(read(".env.example")).toMatch(
      /^# MY_SERVER__PETS_BASE_URL=http:\/\/127\.0\.0\.1:4010\/v1\nMY_SERVER__PETS_TOKEN=$/m,
    );
  });

  test("a second import adds what is new and overwrites nothing", async () => {
    const edited = [
      "src/tools/list-cats.ts",
      "src/apis/pets.ts",
      "test/apis/pets.test.ts",
      ".env.example",
    ];
    for (const path of edited) appendFileSync(join(root, path), "// mine\n");
    const before = edited.map(read);
    const args = ["import-openapi", pets(), "--tag", "cats", "--json"];

    expect((await mcpGen([...args, "--dry-run"], { cwd: root })).json.added).toHaveLength(1);
    expect(existsSync(join(root, "src/tools/add-cat.ts"))).toBe(false);
    const { json } = await mcpGen(args, { cwd: join(root, "src") });
    expect(json).toMatchObject({
      ok: true,
      added: [{ name: "add_cat" }],
      existing: [{ name: "list_cats" }],
    });
    expect(edited.map(read)).toEqual(before);
    expect((await mcpGen(args, { cwd: root })).json.changes).toEqual([]);
  });

  test("a record from a newer version is refused", async () => {
    const cwd = await generate(["--tools", "none"]);
    writeFileSync(join(cwd, ".mcp-gen/openapi.json"), '{"format":2}');
    expect(await mcpGen(["import-openapi", pets()], { cwd })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("format 2"),
    });
  });

  test.each([[["--openapi", "missing.yaml"]], [["--all"]]])(
    "creation with %j writes nothing",
    async (flags) => {
      const cwd = scratch();
      expect((await createMcpServer(["api", "--no-install", ...flags], { cwd })).exitCode).toBe(2);
      expect(readdirSync(cwd)).toEqual([]);
    },
  );

  test("a terminal asks for the base URL, and finds a tag by typing", async () => {
    const cwd = await generate(["--tools", "none"]);
    const args = [binPath("mcp-gen"), "import-openapi", pets({ servers: [{ url: "/v3" }] })];
    const child = spawn(process.execPath, args, { cwd, cols: 200, env: scratchEnv() });
    let screen = "";
    let exitCode;
    child.onData((data) => (screen += data));
    child.onExit((exit) => (exitCode = exit.exitCode));
    onTestFinished(() => void (exitCode ?? child.kill()));
    const patience = { timeout: 30_000 };
    async function on(text, keys) {
      await vi.waitFor(() => expect(stripVTControlCharacters(screen)).toContain(text), patience);
      if (keys) child.write(keys);
    }

    await on("base URL?", "http://127.0.0.1:4010\r");
    await on("Everything: 4 tools, about", "tag cats");
    await on("(1 match)", "\t\r");
    await on("They call http://127.0.0.1:4010/v3");
    await vi.waitFor(() => expect(exitCode).toBe(0), patience);
    expect(readdirSync(join(cwd, "src/tools"))).toEqual(["add-cat.ts", "index.ts", "list-cats.ts"]);
  });
});
