// The package as users get it: packed or fetched from git, installed globally, then used for real.
import { cpSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { inspectorEnv } from "../check/inspector.js";
import { repository, scratch, scratchEnv } from "../support/cli.js";
import { snapshot } from "./support.js";

const slow = 600_000;
const home = scratch();
const prefix = scratch();
const env = {
  ...scratchEnv(home),
  ...inspectorEnv,
  npm_config_prefer_offline: "true",
  PATH: [join(prefix, "bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
};

/** Runs a command line in a new shell. */
const shell = (cwd, line) =>
  execa("sh", ["-c", line], { cwd, env, extendEnv: false, stdin: "ignore" });

function copyRepository() {
  const copy = scratch();
  const filter = (path) => !/^(node_modules|dist|\.git|test)$/.test(path.slice(repository.length));
  cpSync(repository, copy, { recursive: true, filter });
  return copy;
}

async function create(flags) {
  const { stdout } = await shell(scratch(), `create-mcp-server my-server --json ${flags}`);
  const result = JSON.parse(stdout);
  const cells = result.smoke.cells.map(({ transport, era, ok }) => `${transport} ${era} ${ok}`);
  return { ...result, root: result.directory, cells: cells.sort() };
}

async function session(command, args, work) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command, args, env, cwd: scratch(), stderr: "ignore" }),
  );
  try {
    return await work(
      async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent,
    );
  } finally {
    await client.close();
  }
}

beforeAll(async () => {
  const copy = copyRepository();
  symlinkSync(join(repository, "node_modules"), join(copy, "node_modules"), "junction");
  await shell(
    copy,
    `npm pack && node_modules/.bin/publint --strict ./create-mcp-server-*.tgz && npm install --global --prefix "${prefix}" ./create-mcp-server-*.tgz`,
  );
}, slow);

test(
  "the default project: four green cells, its own checks, and one order from its tarball",
  async () => {
    const { root, cells, smoke, next, answers } = await create("");
    expect(cells).toEqual([
      "http legacy true",
      "http modern true",
      "stdio legacy true",
      "stdio modern true",
    ]);
    expect(smoke.cells.map(({ called }) => called)).toEqual(Array(4).fill("search_orders"));
    expect(Object.keys(snapshot(home)).filter((path) => path.includes("sqlite"))).toEqual([]);

    await shell(dirname(root), `${next[0]} && ${next[1]} send_invoice --input customer:string`);
    expect((await shell(root, "npm test && npm run lint")).stdout).toMatch(
      /Test Files +\d+ passed/,
    );
    expect((await shell(root, "mcp-gen upgrade")).stdout).toContain("Nothing to change");
    expect((await shell(root, "git check-ignore .env build")).stdout).toBe(".env\nbuild");

    await shell(root, "npm pack");
    const tarball = join(root, "my-server-0.1.0.tgz");
    const packed = (await shell(root, "tar -tzf *.tgz")).stdout.split("\n");
    expect(packed.filter((path) => !path.startsWith("package/build/")).sort()).toEqual([
      "package/README.md",
      "package/package.json",
    ]);

    // A cache of its own, since npx installs into the cache and leaves it there.
    const npx = ["--yes", "--cache", scratch(), "--package", tarball, "my-server"];
    const order = await session("npx", npx, async (call) => {
      const { basket_id } = await call("create_basket", {});
      await call("add_item", { basket_id, sku: "tea", quantity: 1, idempotency_key: "first-item" });
      const input = { basket_id, idempotency_key: "only-order" };
      return { input, result: await call("place_order", input) };
    });
    await session("npx", npx, async (call) => {
      expect(await call("place_order", order.input)).toEqual({
        ...order.result,
        _notice: expect.stringContaining("Replay"),
      });
      expect((await call("search_orders", {})).orders).toHaveLength(1);
    });
    expect(Object.keys(snapshot(home))).toContainEqual(
      expect.stringContaining(`/my-server-${answers.id}.sqlite`),
    );
  },
  slow,
);

test.each([
  ["--transport stdio --store redis --tools hello,cart:handle", "stdio"],
  ["--transport http --store postgres --auth oauth --tools export_all:task", "http"],
])(
  "%s installs, builds, passes the Inspector and its own tests",
  async (flags, transport) => {
    const { root, cells } = await create(flags);

    expect(cells).toEqual([`${transport} legacy true`, `${transport} modern true`]);
    expect((await shell(root, "npm test")).stdout).toMatch(/Test Files +\d+ passed/);
  },
  slow,
);

test(
  "a global install from a git URL gives both commands",
  async () => {
    const [clone, gitPrefix, cwd] = [copyRepository(), scratch(), scratch()];
    await shell(
      clone,
      "git init -q && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm test",
    );

    await shell(
      cwd,
      `npm install --global --install-links --prefix "${gitPrefix}" git+${pathToFileURL(clone)}`,
    );

    await shell(cwd, `"${gitPrefix}/bin/create-mcp-server" notes --no-install --tools none`);
    await shell(join(cwd, "notes/src"), `"${gitPrefix}/bin/mcp-gen" add-tool find_note`);
    expect(readdirSync(join(cwd, "notes/src/tools"))).toEqual(["find-note.ts", "index.ts"]);
    expect(existsSync(join(cwd, "notes/.gitignore"))).toBe(true);
  },
  slow,
);
