import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { mcpGen } from "../support/cli.js";
import { generate, script } from "../support/project.js";
import { awkwardText, edit, editJson, read, readJson, snapshot, write } from "./support.js";

const fields = "customer:string,limit?:int,tags:string[],status:open|closed,dry-run:bool,class:1|2";

async function succeed(root, ...args) {
  const result = await mcpGen([...args, "--json"], { cwd: root });
  expect(result, result.stderr).toMatchObject({ exitCode: 0, json: { ok: true } });
  return result.json;
}

async function refuse(root, args, message) {
  const before = snapshot(root);
  const { exitCode, stderr } = await mcpGen(args, { cwd: root });
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(2);
  expect(snapshot(root)).toEqual(before);
}

test("items of every kind, with awkward names and text, pass the project's own checks", async () => {
  const root = await generate([
    "--tools",
    "delete:write,index:read,z:task,schema:handle",
    "--description",
    awkwardText,
  ]);
  const full = ["--description", awkwardText, "--input", fields];
  for (const kind of ["read", "idempotent", "rerunnable", "write", "task"]) {
    await succeed(
      join(root, "src/tools"),
      "add-tool",
      `My ${kind}`,
      "--kind",
      kind,
      ...full,
      "--output",
      fields,
    );
  }
  await succeed(root, "add-tool", "shoppingCart", "--kind", "handle", ...full);
  await succeed(
    root,
    "add-resource",
    "recent",
    "--uri",
    "notes://recent",
    "--description",
    awkwardText,
  );
  await succeed(
    root,
    "add-resource",
    "file",
    "--uri",
    "notes://{user}/files/{+path}",
    "--mime-type",
    "text/markdown",
  );
  await succeed(root, "add-prompt", "review", ...full);
  await succeed(root, "add-prompt", "new");

  await script(root, "typecheck");
  await script(root, "lint");
  const report = await script(root, "test", ["--reporter", "verbose"]);
  expect(report).toMatch(/Test Files +14 passed/);
  // In both eras, for all but the two handles.
  expect(report.match(/✓.*fails until it is written/g)).toHaveLength(24);
  for (const path of [
    "tools/my-write",
    "tools/shopping-cart",
    "resources/file",
    "prompts/review",
  ]) {
    expect(read(root, `src/${path}.ts`).match(/TODO/g)).toHaveLength(1);
  }

  // An author who follows the comments: the example in each is what its skipped tests expect.
  for (const [path, text] of Object.entries(snapshot(root))) {
    if (!/^(src\/(tools|resources|prompts)|test)\/./.test(path)) continue;
    const written = text
      .replace(", NotWritten }", " }")
      .replace(/\/\/ return [^]*throw new NotWritten.*/, (lines) =>
        lines.replace(/ctx\.log[^]*/, "").replace(/^ *\/\/ /gm, ""),
      )
      .replace(/it\("fails until[^]*?\n {2}\}\);/, "")
      .replaceAll("it.skip(", "it(");
    write(root, path, written);
  }
  await script(root, "typecheck");
  expect(await script(root, "test")).toMatch(/Tests +\d+ passed \(/);
}, 300_000);

describe("a refusal changes nothing", () => {
  let root;
  beforeAll(async () => {
    root = await generate(["--tools", "shop,cart:handle"]);
    write(root, "test/mine.test.ts", "// mine\n");
    write(root, "src/tools/misc.ts", 'export const x = defineTool({\n  name: "by_hand" });\n');
    edit(root, "src/tools/index.ts", (text) => `${text}export { x } from './misc.js'\n`);
    write(root, "src/report.ts", 'import { getOrder } from "./tools/get-order.js";\n');
  });

  test.each([
    [["add-tool"], /NAME is missing/],
    [["add-tool", "placeOrder"], /already exists, in src\/tools\/place-order.ts/],
    [["add-tool", "by_hand"], /already exists, in src\/tools\/misc.ts/],
    [["add-tool", "mine"], /test\/mine.test.ts already exists/],
    [["add-tool", "a", "--kind", "delete"], /read, idempotent, rerunnable, write, task, handle/],
    [["add-tool", "a", "--input", "idempotency_key:string"], /leave idempotency_key out/],
    [["add-tool", "a", "--input", "toString?:int"], /every object has a toString/],
    [["add-tool", "a", "--kind", "handle", "--output", "b"], /does not apply to a handle/],
    [["add-tool", "a".repeat(45), "--kind", "handle"], /Choose a shorter one/],
    [["add-tool", "a", "--description", "x".repeat(2000)], /Shorten it/],
    [["add-resource", "a"], /--uri is missing/],
    [["add-resource", "a", "--uri", "notes/{id}"], /--uri cannot be/],
    [["add-resource", "a", "--uri", "notes://{id}/{id}"], /each variable once/],
    [["add-resource", "a", "--uri", "shop://orders/{order_id}"], /already served by .*order.ts/],
    [["remove", "nothing"], /This project has: shop, .*place_order/],
    [["remove", "get_cart"], /Remove "cart"/],
    [["remove", "by_hand", "--yes"], /own work: src\/tools\/misc.ts.*--force/],
    [["remove", "shop", "--force"], /import it: src\/report.ts/],
  ])("%j", (args, message) => refuse(root, args, message));

  test("and neither does a dry run", async () => {
    const before = snapshot(root);
    for (const args of [
      ["add-tool", "a"],
      ["add-prompt", "a"],
      ["remove", "cart"],
    ]) {
      expect((await succeed(root, ...args, "--dry-run")).changes).toHaveLength(4);
    }
    expect(snapshot(root)).toEqual(before);
  });
});

test("outside a project the message says what was looked for", async () => {
  const { exitCode, stderr } = await mcpGen(["remove", "shop"]);

  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/looked for .mcp-gen\/project.json/);
});

test.each([
  ["LF", (text) => text],
  ["CRLF and a BOM", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
])("remove undoes add, byte for byte, in a project saved with %s", async (_, save) => {
  const root = await generate(["--tools", "hello"]);
  const saveAll = (paths) => paths.forEach((path) => edit(root, path, save));
  saveAll(["src/tools/index.ts", "src/resources/index.ts", ".mcp-gen/project.json"]);
  const before = snapshot(root);

  await succeed(root, "add-tool", "a_very_long_name_for_the_handle", "--kind", "handle");
  await succeed(root, "add-resource", "b", "--uri", "notes://b");
  await succeed(root, "add-prompt", "c");
  expect(read(root, "src/tools/index.ts")).toContain(save("\n").replace("\uFEFF", "") + "export {");
  saveAll(["src/resources/b.ts", "test/b.test.ts"]);
  for (const name of ["A very long name for the handle", "b", "c"])
    await succeed(root, "remove", name);

  expect(snapshot(root)).toEqual(before);
});

test("with its starter sets removed, a project still builds and passes its checks", async () => {
  const root = await generate(["--tools", "shop,hello"]);
  edit(root, "src/tools/place-order.ts", (text) => `${text}// mine\n`);

  await refuse(root, ["remove", "shop"], /own work: src\/tools\/place-order.ts\./);
  expect((await succeed(root, "remove", "add_item")).mentionedIn).toContain("test/shop.ts");
  await succeed(root, "remove", "shop", "--force");
  await succeed(root, "remove", "hello");

  for (const folder of ["tools", "resources", "prompts"]) {
    expect(readdirSync(join(root, "src", folder))).toEqual(["index.ts"]);
  }
  for (const name of ["build", "lint", "test"]) await script(root, name);
  expect((await mcpGen(["check"], { cwd: root })).exitCode).toBe(0);
}, 300_000);

test.each([
  [(state) => (state.format = 2), /newer mcp-gen/],
  [(state) => (state.answers.store = "mongo"), /project.json is damaged.*mongo/],
  [(state) => (state.answers.id = "../x"), /project.json is damaged.*answers.id/],
  [(state) => (state.sets = null), /project.json is damaged.*sets/],
  [(state) => state.sets.hello.push("../outside.txt"), /not a path in the project/],
])("a state file that cannot be trusted is refused (%#)", async (change, message) => {
  const root = await generate(["--tools", "hello"]);
  write(root, "../outside.txt", "mine");
  editJson(root, ".mcp-gen/project.json", change);

  await refuse(root, ["remove", "hello", "--force"], message);
  expect(existsSync(join(root, "../outside.txt"))).toBe(true);
});

test("keys that a later version added to the state file are kept", async () => {
  const root = await generate(["--tools", "none"]);
  editJson(root, ".mcp-gen/project.json", (state) => (state.later = state.answers.later = 1));

  await succeed(root, "add-tool", "a");

  expect(readJson(root, ".mcp-gen/project.json")).toMatchObject({
    later: 1,
    answers: { later: 1 },
  });
});
