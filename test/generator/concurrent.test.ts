// Commands that run at once. With `--mode full`, 60 pairs of each kind rather than a few.
import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { requireProject } from "../../src/project/find.js";
import { withLock } from "../../src/system/lock.js";
import { factory, project } from "../foreign/fixtures.js";
import { binPath, createMcpServer, mcpGen, scratch, scratchEnv } from "../support/cli.js";
import { generate } from "../support/project.js";
import { killedAt, read, readJson, write } from "./support.js";

const pairs = import.meta.env.MODE === "full" ? 60 : 3;
const patience = pairs * 30_000;
const rounds = Array.from({ length: pairs }, (_, round) => round);
const names = rounds.flatMap((round) => [`a${round}`, `b${round}`]);

async function atOnce(...runs) {
  for (const { exitCode, stderr } of await Promise.all(runs)) expect(exitCode, stderr).toBe(0);
}

test(
  "add-tool loses no tool",
  async () => {
    const cwd = await generate(["--tools", "none"]);
    const add = (name) => mcpGen(["add-tool", name], { cwd });

    for (const round of rounds) await atOnce(add(`a${round}`), add(`b${round}`));

    expect(
      read(cwd, "src/tools/index.ts")
        .match(/(?<=export \{ )\w+/g)
        .sort(),
    ).toEqual(names.toSorted());
    expect(Object.keys(requireProject(cwd).fingerprints)).toHaveLength(4 * pairs);
    expect(readdirSync(cwd).filter((name) => name.startsWith(".mcp-gen"))).toEqual([".mcp-gen"]);
  },
  patience,
);

test(
  "nor does it in a server that we did not generate",
  async () => {
    const cwd = project(factory);
    const add = (name) => mcpGen(["add-tool", name], { cwd });

    for (const round of rounds) await atOnce(add(`a${round}`), add(`b${round}`));

    expect(read(cwd, "src/index.ts").match(/Tool\(server\)/g)).toHaveLength(2 * pairs);
  },
  patience,
);

test(
  "two projects register in the same two files of the user's",
  async () => {
    const home = scratch();
    const [a, b] = await Promise.all([
      generate(["--tools", "none"]),
      generate(["--tools", "none"]),
    ]);
    const register = (cwd, clients, name) =>
      mcpGen(["register", clients, "--scope", "user", "--name", name], {
        cwd,
        env: scratchEnv(home),
      });

    for (const round of rounds) {
      await atOnce(
        register(a, "cursor,gemini", `a${round}`),
        register(b, "gemini,cursor", `b${round}`),
      );
    }

    for (const [folder, file] of [
      [".cursor", "mcp.json"],
      [".gemini", "settings.json"],
    ]) {
      expect(Object.keys(readJson(home, `${folder}/${file}`).mcpServers).sort()).toEqual(
        names.toSorted(),
      );
      expect(readdirSync(join(home, folder))).toEqual([file]);
    }
  },
  patience,
);

test(
  "of two creations in one folder, one is whole and the other is refused",
  async () => {
    for (const _ of rounds) {
      const cwd = scratch();
      const create = (name) =>
        createMcpServer(["new/x", "--name", name, "--no-install", "--no-git", "--json"], { cwd });

      const results = await Promise.all([create("a"), create("b")]);

      expect(results.map(({ exitCode }) => exitCode).sort()).toEqual([0, 2]);
      const { answers, changes } = results.find(({ exitCode }) => exitCode === 0).json;
      expect(changes.filter(({ path }) => !existsSync(join(cwd, "new/x", path)))).toEqual([]);
      expect(readJson(cwd, "new/x/package.json").name).toBe(answers.packageName);
    }
  },
  patience,
);

/** Starts a command and freezes it before its `nth` rename, when it holds the lock. */
async function frozen(cwd, args, nth) {
  const env = { ...scratchEnv(), ...killedAt(nth, "renameSync"), SIGNAL: "SIGSTOP" };
  const child = execa(process.execPath, [binPath("mcp-gen"), ...args], {
    cwd,
    env,
    reject: false,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  await vi.waitFor(async () => {
    const { stdout } = await execa("ps", ["-o", "state=", "-p", `${child.pid}`]);
    expect(stdout).toMatch(/^T/);
  }, 30_000);
  return { resume: () => (child.kill("SIGCONT"), child) };
}

test("every command that writes waits for an upgrade, and says so", async () => {
  const cwd = await generate(["--tools", "hello"]);
  const paths = { "/pets": { get: { operationId: "listPets", responses: {} } } };
  const servers = [{ url: "http://127.0.0.1:9" }];
  write(
    cwd,
    "api.json",
    JSON.stringify({ openapi: "3.1.0", info: { title: "Pets" }, servers, paths }),
  );
  const upgrade = await frozen(cwd, ["upgrade", "--store", "postgres"], 6);

  const lines = [
    "add-prompt p",
    "add-resource r --uri notes://r",
    "remove hello",
    "import-openapi api.json",
    "register cursor",
    "upgrade --description New.",
  ];
  const bin = binPath("mcp-gen");
  const waiting = lines.map((line) =>
    execa(process.execPath, [bin, ...line.split(" ")], { cwd, env: scratchEnv(), reject: false }),
  );
  const notices = await Promise.all(
    waiting.map((child) => new Promise((heard) => child.stderr.once("data", heard))),
  );
  expect(notices.map(String)).toEqual(
    lines.map(() => expect.stringContaining("Waiting for another")),
  );
  await atOnce(upgrade.resume(), ...waiting);

  const { answers, fingerprints } = requireProject(cwd);
  expect(answers).toMatchObject({ store: "postgres", description: "New.", openapi: true });
  expect(
    Object.keys(fingerprints)
      .filter((path) => path.startsWith("src/"))
      .sort(),
  ).toEqual(["src/prompts/p.ts", "src/resources/r.ts", "src/tools/list-pets.ts"]);
});

test("of all who find a lock abandoned, one at a time gets it", async () => {
  const folder = scratch();
  const path = join(folder, "lock");
  let holders = 0;
  async function hold(turns) {
    // Each starts a step behind the last, so some are still looking when the first takes over.
    while (turns--) await stat(folder);
    return withLock(path, { notify() {} }, async () => {
      const together = ++holders;
      await sleep(10);
      holders--;
      return together;
    });
  }
  for (let round = 0; round < 10; round++) {
    mkdirSync(path);
    utimesSync(path, 0, 0);
    expect(await Promise.all([0, 1, 2, 3, 4].map(hold))).toEqual([1, 1, 1, 1, 1]);
    expect(readdirSync(folder)).toEqual([]);
  }
});

test("a command whose lock was taken from it stops, and says so", async () => {
  const cwd = await generate(["--tools", "none"]);
  // It takes the lock twice, at two renames each, and the fifth puts its journal in place.
  const first = await frozen(cwd, ["add-tool", "a"], 5);
  rmSync(join(cwd, ".mcp-gen.lock"), { recursive: true });
  await atOnce(mcpGen(["add-tool", "b"], { cwd }));

  expect((await first.resume()).exitCode).toBe(1);
  expect(readdirSync(join(cwd, "src/tools"))).toEqual(["b.ts", "index.ts"]);
  expect(read(cwd, "src/tools/index.ts")).toContain("./b.js");
});
