// Commands that are killed. With `--mode full`, at every change to the disk rather than at a few.
import { cpSync, existsSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { factory, project } from "../foreign/fixtures.js";
import { binPath, createMcpServer, mcpGen, scratch, scratchEnv } from "../support/cli.js";
import { generate } from "../support/project.js";
import { age, edit, killedAt, read, snapshot, write } from "./support.js";

const isFull = import.meta.env.MODE === "full";
const patience = isFull ? 3_600_000 : 120_000;

function copyOf(original) {
  const root = join(scratch(), "my-server");
  if (original) cpSync(original, root, { recursive: true, verbatimSymlinks: true });
  return root;
}

/** Spares the test the seconds for which a dead command's lock holds. */
function expireLock(root) {
  if (existsSync(join(root, ".mcp-gen.lock"))) utimesSync(join(root, ".mcp-gen.lock"), 0, 0);
}

/** A project's files, less what is random: secrets and the id. */
const files = (root) =>
  JSON.parse(
    JSON.stringify(snapshot(root)).replace(/\b[0-9a-f]{48}\b|(?<=id\W+)[0-9a-f]{8}\b/g, "x"),
  );

/** Kills a command at several points, and expects a second run to end as one that was not killed. */
async function expectRerunFinishes(original, args, samples, runner = mcpGen) {
  const run = (root, env) => runner(args, { cwd: original ? root : join(root, ".."), env });
  const whole = copyOf(original);
  const counter = join(scratch(), "count");
  const expected = await run(whole, { ...killedAt(0), COUNT_FILE: counter });
  const total = Number(read(counter, ""));
  const points = isFull
    ? Array.from({ length: total }, (_, index) => index + 1)
    : samples.map((share) => Math.round(share * total));
  if (isFull) console.log(`${args.join(" ")}: ${total} kills`);

  for (const point of points) {
    const root = copyOf(original);
    const killed = await run(root, killedAt(point));
    expect(killed.exitCode, `kill ${point}`).toBeUndefined();
    expireLock(root);
    const left = existsSync(root) ? files(root) : {};
    const wasDone =
      !left[".mcp-gen.undo/journal.json"] &&
      Object.entries(files(whole)).every(([path, text]) => left[path] === text);
    const again = await run(root);
    expect(files(root), `kill ${point}`).toEqual(files(whole));
    // Only a kill during the tidying up, when all is written, leaves the second run nothing to do.
    // `register` undoes nothing, and writes the files that are left.
    if (!wasDone && args[0] !== "register") {
      expect([again.exitCode, again.json.changes], `kill ${point}`).toEqual([
        expected.exitCode,
        expected.json.changes,
      ]);
    }
    const { steps, conflicts } = killed.json ?? again.json;
    if (args[0] === "upgrade") expect(expected.json).toMatchObject({ steps, conflicts });
    rmSync(root, { recursive: true });
  }
  return expected;
}

test(
  "upgrade, with new answers, a merge and a conflict",
  async () => {
    const root = await generate(["--tools", "none", "--transport", "stdio"]);
    for (const path of ["src/runtime/hosts/log.ts", "src/runtime/api/errors.ts"]) {
      age(root, path, (text) => `// a fault\n${text}`);
    }
    edit(root, "src/runtime/hosts/log.ts", (text) => `${text}// mine\n`);
    edit(root, "src/runtime/api/errors.ts", (text) => text.replace("a fault", "my fix"));
    write(root, ".env", "MINE=1\n");
    const args = ["upgrade", "--json", "--store", "postgres", "--transport", "both"];

    const { json } = await expectRerunFinishes(root, args, [0.2, 0.5, 0.8, 0.92]);

    expect(json.conflicts).toMatchObject([{ path: "src/runtime/api/errors.ts" }]);
    expect(json.changes.slice(-2).map(({ path }) => path)).toEqual([
      ".mcp-gen/pristine.json",
      ".mcp-gen/project.json",
    ]);
  },
  patience,
);

test.each([["add-tool a"], ["remove hello"], ["register cursor,codex"]])(
  "%s",
  async (line) => {
    const root = await generate(["--tools", "hello"]);
    await expectRerunFinishes(root, [...line.split(" "), "--json"], [0.55]);
  },
  patience,
);

test(
  "add-tool in a server that we did not generate",
  () => expectRerunFinishes(project(factory), ["add-tool", "a", "--json"], [0.6]),
  patience,
);

test(
  "creation",
  async () => {
    const args = ["my-server", "--no-install", "--no-git", "--tools", "none", "--json"];
    await expectRerunFinishes(undefined, args, [0.5], createMcpServer);
  },
  patience,
);

/** A project in which `upgrade --store postgres` was killed half-way. */
async function halfUpgraded() {
  const root = await generate(["--tools", "none"]);
  const before = snapshot(root);
  await mcpGen(["upgrade", "--store", "postgres"], { cwd: root, env: killedAt(8, "renameSync") });
  expect(read(root, ".env")).toContain("POSTGRES_PASSWORD");
  return { root, before };
}

test("another command undoes the half that was written, once the dead lock has expired", async () => {
  const { root, before } = await halfUpgraded();
  await execa("git", ["init"], { cwd: root });
  const { stdout } = await execa("git", ["status", "--porcelain", "-uall"], { cwd: root });
  expect(stdout).not.toMatch(/\.mcp-gen\.(lock|undo)/);
  expect(statSync(join(root, ".mcp-gen.undo/journal.json")).mode & 0o777).toBe(0o600);
  rmSync(join(root, ".git"), { recursive: true });

  const { exitCode, stderr } = await mcpGen(["upgrade"], { cwd: root });

  expect([exitCode, stderr]).toEqual([
    0,
    expect.stringMatching(/Waiting.*\n.*undone. Run it again/),
  ]);
  expect(snapshot(root)).toEqual(before);
});

test("nothing is undone once the user has worked on those files", async () => {
  const { root } = await halfUpgraded();
  edit(root, ".env", (text) => `${text}MINE=1\n`);
  expireLock(root);

  const { exitCode, stderr } = await mcpGen(["upgrade", "--store", "postgres"], { cwd: root });

  expect([exitCode, stderr]).toEqual([0, expect.stringContaining("you have since changed .env")]);
  expect(read(root, ".env")).toContain("MINE=1");
  const fresh = await generate(["--tools", "none", "--store", "postgres"]);
  expect(files(root)).toEqual({ ...files(fresh), ".env": expect.any(String) });
});

test("a journal cannot lead out of the project", async () => {
  const root = await generate(["--tools", "none"]);
  const undo = [
    { path: "../outside.txt", before: "text", newFolders: 0 },
    { path: "a", text: "" },
  ];
  write(root, ".mcp-gen.undo/journal.json", JSON.stringify({ undo }));

  expect((await mcpGen(["upgrade"], { cwd: root })).stderr).toContain("journal.json is damaged");
  expect(readdirSync(join(root, ".."))).toEqual(["my-server"]);
});

test("a write that is cut short changes nothing", async () => {
  const root = project({ "src/index.ts": `${factory["src/index.ts"]}// ${"x".repeat(40_000)}\n` });
  write(root, ".mcp.json", JSON.stringify({ mine: "x".repeat(40_000) }));
  const before = snapshot(root);

  for (const line of ["add-tool a", "register claude-code"]) {
    const words = [process.execPath, binPath("mcp-gen"), ...line.split(" ")];
    const options = { cwd: root, reject: false, env: scratchEnv() };
    const { failed } = await execa(
      "sh",
      ["-c", 'ulimit -f 32; exec "$@"', "sh", ...words],
      options,
    );

    expect(failed).toBe(true);
    expect(snapshot(root)).toMatchObject(before);
    expireLock(root);
  }
});
