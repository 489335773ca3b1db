// Views as an author meets them: the commands, the compiler, the build and the server.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { connect, small } from "../build/support.js";
import { edit, read, snapshot, write } from "../generator/support.js";
import { mcpGen } from "../support/cli.js";
import { build, generate, script } from "../support/project.js";

const gen = (cwd, line) => mcpGen([...line.split(" "), "--json"], { cwd });

describe("add-view", () => {
  it("adds the feature and the link, and remove and --without take all of it out", async () => {
    const root = await generate(small);
    const tool = "src/tools/hello.ts";
    edit(root, tool, (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`);
    const sources = () =>
      Object.entries(snapshot(root)).filter(([path]) => !path.startsWith(".mcp-gen"));
    const before = sources();
    expect(JSON.stringify(before)).not.toMatch(/ext-apps|ui:\/\/|views\//);

    const missing = await gen(root, "add-view card --tool nothing");
    expect(missing.exitCode).toBe(2);
    expect(missing.stdout).toContain("This project has: hello.");
    expect((await gen(root, "add-view card --tool hello --dry-run")).exitCode).toBe(0);
    expect(sources()).toEqual(before);

    const { json } = await gen(root, "add-view Hello --tool hello");
    expect(json).toMatchObject({ name: "hello", file: "src/views/hello/main.ts" });
    expect(read(root, tool)).toContain('name: "hello",\r\n  view: "hello",\r\n');
    expect((await gen(root, "add-view other --tool hello")).stdout).toContain("already has a view");

    expect((await gen(root, "upgrade --without views")).stdout).toContain("remove hello_view");
    expect((await gen(root, "remove hello")).stdout).toContain("as hello_view");
    expect((await gen(root, "remove hello_view")).json).toMatchObject({ ok: true, edited: [] });
    expect((await gen(root, "upgrade --without views")).exitCode).toBe(0);
    expect(sources()).toEqual(before);
  });
});

describe("the shop with views", () => {
  let root;
  beforeAll(async () => {
    root = await generate(["--with", "views", "--store", "memory"]);
    await gen(root, "add-view one_order --tool get_order");
    // A reserved name, whose folder is index_.
    await gen(root, "add-view index --tool create_basket");
    const origins = 'csp: { connectDomains: ["https://a.example"] }';
    edit(root, "src/views/index_/view.ts", (text) => text.replace("csp: {}", origins));
  });

  async function withEdit(path, change, work) {
    const before = read(root, path);
    write(root, path, change(before));
    await work().finally(() => write(root, path, before));
  }

  it("passes its own checks", async () => {
    await script(root, "lint");
    await script(root, "build");
    expect(await script(root, "test", ["one-order", "reorder"])).toMatch(/Tests +6 passed/);
  });

  it("lists a view-only tool to hosts with MCP Apps only, and gives all the same result", async () => {
    const entry = [join(root, "build/index.js")];
    const extensions = { "io.modelcontextprotocol/ui": {} };
    const host = await connect(entry, { options: { capabilities: { extensions } } });
    const plain = await connect(entry);
    const reorder = async (client) =>
      (await client.listTools()).tools.find(({ name }) => name === "reorder");
    expect((await reorder(host))._meta).toEqual({ ui: { visibility: ["app"] } });
    expect(await reorder(plain)).toBeUndefined();
    expect(await plain.callTool({ name: "search_orders", arguments: {} })).toEqual({
      content: [{ type: "text", text: '{"orders":[]}' }],
      structuredContent: { orders: [] },
    });
    const { contents } = await host.readResource({ uri: "ui://views/one_order" });
    expect(contents[0]._meta).toEqual({ ui: { csp: {} } });
    expect((await host.readResource({ uri: "ui://views/index" })).contents[0]._meta).toEqual({
      ui: { csp: { connectDomains: ["https://a.example"] } },
    });
    expect(read(root, "build/THIRD-PARTY-LICENSES.txt")).toContain("ext-apps");
  });

  it("keeps views from a tool whose confirmation a request's _meta can skip", async () => {
    const client = await connect([join(root, "build/index.js")]);
    const { tools } = await client.listTools();
    const forModel = tools.filter(({ _meta }) => _meta?.ui?.visibility?.join() === "model");
    expect(forModel.map(({ name }) => name)).toEqual(["cancel_order"]);
  });

  it("has check follow the links, over both transports", async () => {
    const broken = (text) =>
      text.replace("effect:", '_meta: { ui: { resourceUri: "ui://gone" } }, effect:');
    await withEdit("src/tools/add-item.ts", broken, async () => {
      await build(root);
      const { findings } = (await gen(root, "check")).json;
      const { seen } = findings.find(({ id }) => id === "view-link");
      expect(seen.filter((line) => !line.startsWith('"add_item" shows "ui://gone"'))).toEqual([]);
    });
  });

  it("fails the type check for a renamed field, a wrong argument and a write with no key", async () => {
    write(
      root,
      "src/views/orders/wrong.ts",
      `import { openView } from "../../runtime/views/page/index.js";
import type * as tools from "../../tools/index.js";
const view = openView<typeof tools>();
void view.call("get_order", { id: "1" });
void view.call("place_order", { basket_id: "1" });
void view.action("get_order");
void view.call("export_orders", {}).then(({ result }) => result.count.toFixed());
`,
    );
    const rename = (text) => text.replaceAll("next_cursor", "more");
    await withEdit("src/tools/search-orders.ts", rename, async () => {
      const output = await script(root, "typecheck").catch((error) => error.all);
      expect(output).toMatch(/orders\/main\.ts.*'next_cursor' does not exist/);
      expect(output.match(/(?<=^src\/views\/orders\/wrong\.ts\()\d+/gm)).toEqual(["4", "5", "6"]);
    });
  });

  it("refuses to build a page that holds the server's code", async () => {
    const leak = (text) => `${text}import { basket } from "../../shop.js";\nconsole.log(basket);\n`;
    await withEdit("src/views/orders/main.ts", leak, () =>
      expect(build(root)).rejects.toThrow("would put the server's src/runtime/index.ts into"),
    );
  });

  it("takes the orders view out with the shop", async () => {
    await gen(root, "remove one_order");
    await gen(root, "remove index --force");
    const own = "src/views/orders/wrong.ts";
    write(root, own, 'void view.call("get_order", {});\n');
    expect((await gen(root, "remove shop")).stdout).toContain("while src/views/orders uses it");
    rmSync(join(root, own));
    expect((await gen(root, "remove shop")).json).toMatchObject({ ok: true, edited: [] });
    expect(existsSync(join(root, "src/views/orders/main.ts"))).toBe(false);
  });
});
