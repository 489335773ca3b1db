// The commands, in a Go project.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { createMcpServer, mcpGen, scratch } from "../support/cli.js";
import { edit, generateGo, goEnv, inProject, lacksGo } from "./support.js";

test.for(["add-tool a", "register cursor"])(
  "%s says why it refuses another's Go module",
  async (line) => {
    const cwd = scratch();
    writeFileSync(join(cwd, "go.mod"), "module example.com/other\n");
    const { exitCode, stderr } = await mcpGen(line.split(" "), { cwd });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("In Go, this command needs")]);
  },
);

describe("creation refuses, and writes nothing", () => {
  function goOfVersion(version) {
    const folder = scratch();
    writeFileSync(join(folder, "go"), `#!/bin/sh\necho go version go${version}`, { mode: 0o755 });
    return folder;
  }

  test.for([
    [["--auth", "login"], "no --auth login"],
    [["--with", "subscriptions"], 'no feature "subscriptions"'],
    [["--tools", "export:task"], "no long-running tools"],
    [["--platform", "workers"], "--platform workers"],
    [["--name", "a b"], "--name cannot be"],
    [["--module", "a b"], "--module cannot be"],
    [["--module", "a/b", "--language", "typescript"], "--language go"],
    [[], "no working go", scratch],
    [[], "this is Go 1.9.2", () => goOfVersion("1.9.2")],
  ])("%j: %s", async ([flags, expected, path]) => {
    const root = join(scratch(), "a");
    const options = { env: path && { PATH: path() } };
    const { exitCode, stderr } = await createMcpServer(
      [root, "--language", "go", "--yes", ...flags],
      options,
    );
    expect([exitCode, existsSync(root)]).toEqual([2, false]);
    expect(stderr).toContain(expected);
  });
});

describe.skipIf(lacksGo())("a Go project", { timeout: 600_000 }, () => {
  let root;
  const attempt = (...args) => mcpGen([...args, "--json"], { cwd: root, env: goEnv });
  const read = (path) => readFileSync(join(root, path), "utf8");
  async function run(...args) {
    const { exitCode, stdout, stderr, json } = await attempt(...args);
    expect(exitCode, stdout + stderr).toBe(0);
    return json;
  }
  async function expectClean() {
    expect(await inProject(root, ["gofmt", "-l", "."])).toBe("");
    await inProject(root, ["go", "vet", "./..."]);
    if (process.env.STATICCHECK) await inProject(root, [process.env.STATICCHECK, "./..."]);
  }

  beforeAll(async () => {
    root = await generateGo(["--tools", "shop,hello", "--module", "example.org/acme/shop"]);
  });

  test("takes every kind of item, and stays formatted, vetted and tested", async () => {
    const fields = "id,user_id?:int,user-id:number,on?:bool,tags?:(a|b)[],size:1|2,odd:'a,`b'|c";
    const text = 'A "quoted" \\ `line`\nand {{another}} é */';
    await run("add-tool", "list_windows", "--kind", "read", "--input", fields, "--output", fields);
    await run("add-tool", "select", "--kind", "write", "--description", text);
    await run("add-tool", "main", "--kind", "rerunnable");
    await run("add-tool", "cart", "--kind", "handle", "--input", `${fields},note?`);
    await run("add-resource", "note", "--uri", "notes://items/{id}/{+path}");
    await run("add-resource", "recent", "--uri", "notes://recent");
    await run("add-prompt", "plan", "--input", "topic,days:int");
    expect((await attempt("add-tool", "get_cart", "--kind", "read")).exitCode).toBe(2);
    expect((await attempt("add-resource", "again", "--uri", "notes://recent")).exitCode).toBe(2);

    const untidied = read("go.mod");
    await inProject(root, ["go", "mod", "tidy"]);
    expect(read("go.mod")).toBe(untidied);
    await expectClean();
    await inProject(root, ["go", "test", "-vet=off", "./internal/tools"]);
  });

  test("is listed, called and registered", async () => {
    await inProject(root, ["go", "build", "-o", "build/", "./cmd/server"]);
    expect(JSON.stringify(await run("list"))).toContain("list_windows");
    expect((await run("call", "hello", "name=Ada")).result.structuredContent).toEqual({
      greeting: "Hello, Ada!",
    });
    await run("register", "cursor", "--scope", "project");
    expect(JSON.parse(read(".cursor/mcp.json")).mcpServers["my-server"]).toMatchObject({
      command: "${workspaceFolder}/build/server",
      args: ["stdio"],
    });
  });

  test("loses an item only if nothing needs it and it holds no work", async () => {
    const user = join(root, "internal/tools/mine.go");
    writeFileSync(user, "package tools\n\nvar _ = orderKey\n");
    expect(JSON.stringify(await attempt("remove", "shop"))).toContain("mine.go");
    writeFileSync(user, "package tools\n\n// orderKey is gone.\n");
    await run("remove", "shop");
    await run("remove", "cart");
    edit(root, "internal/tools/hello.go", "Hello, ", "Hi, ");
    expect((await attempt("remove", "hello")).exitCode).toBe(2);
    expect(existsSync(join(root, "internal/tools/cart_test.go"))).toBe(false);
    await expectClean();
  });

  test.for([
    ["redis", "http"],
    ["postgres", "stdio"],
  ])("upgrades to %s over %s, and keeps the author's modules", async ([store, transport]) => {
    edit(root, "go.mod", "\ngo 1", "\n// Mine.\ngo 1");
    await run("upgrade", "--store", store, "--transport", transport);
    await inProject(root, ["go", "mod", "tidy"]);
    expect(read("go.mod")).toContain("// Mine.");
    expect(read("go.mod")).not.toContain("sqlite");
    await expectClean();
  });
});
