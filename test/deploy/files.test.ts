import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseEnv } from "dotenv";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { deploymentFiles } from "../../src/targets/typescript/deployment.js";
import { formatSource } from "../../src/targets/typescript/format.js";
import { snapshot } from "../generator/support.js";
import { mcpGen, repository, scratch, scratchEnv } from "../support/cli.js";
import { generate } from "../support/project.js";
import { findCommand } from "./support.js";

const compose = findCommand(
  "docker-compose",
  ["docker-compose", "version"],
  ["docker", "compose", "version"],
);
const actionlint = findCommand("actionlint", ["actionlint", "--version"]);

const workflow = ".github/workflows/ci.yml";
const managers = ["npm", "pnpm", "yarn", "bun"];
const read = (root, path) => readFileSync(join(root, path), "utf8");
const filesFor = (answers) =>
  Object.fromEntries(
    deploymentFiles({
      transport: "both",
      store: "sqlite",
      auth: "token",
      packageManager: "npm",
      ...answers,
    }),
  );

test.each([
  ["stdio", "sqlite", []],
  ["stdio", "redis", ["compose.yaml"]],
  ["http", "memory", ["Dockerfile", ".dockerignore", "compose.yaml"]],
  ["both", "postgres", ["Dockerfile", ".dockerignore", "compose.yaml", "nginx.conf"]],
])("%s on %s gets the workflow and %j", (transport, store, paths) => {
  expect(Object.keys(filesFor({ transport, store }))).toEqual([workflow, ...paths]);
});

test("the project's formatter leaves every YAML file as it is", async () => {
  for (const transport of ["stdio", "http"]) {
    for (const store of ["memory", "sqlite", "redis", "postgres"]) {
      for (const other of [{ auth: "token" }, { auth: "none" }, { ownDatabase: true }]) {
        for (const [path, text] of Object.entries(filesFor({ transport, store, ...other }))) {
          if (/\.ya?ml$/.test(path)) expect(await formatSource(path, text)).toBe(text);
        }
      }
    }
  }
});

test.each(managers)("the image and the workflow install and build with %s", (packageManager) => {
  const files = filesFor({ packageManager });
  for (const text of [files.Dockerfile, files[workflow]]) {
    const commands = text.match(/\b(npm|pnpm|yarn|bun) (ci|install --frozen|run)/g);
    expect(new Set(commands.map((command) => command.split(" ")[0]))).toEqual(
      new Set([packageManager]),
    );
  }
});

test.each([
  ["# yarn lockfile v1\n", "enable"],
  ["__metadata:\n  version: 8\n", "enable\ninstall -g yarn@4"],
])("the image and the workflow get the Yarn that reads %j", async (lockfile, expected) => {
  const files = filesFor({ packageManager: "yarn" });
  const [, setup] = /^COPY .*yarn\.lock.*\nRUN (.*)/m.exec(files.Dockerfile);
  expect(files[workflow]).toContain(setup);
  expect(await formatSource(workflow, files[workflow])).toBe(files[workflow]);
  const cwd = scratch();
  writeFileSync(join(cwd, "yarn.lock"), lockfile);
  const { stdout } = await execa("sh", ["-c", `corepack() { echo "$@"; }; ${setup}`], { cwd });
  expect(stdout).toBe(expected);
});

test.skipIf(!actionlint)("actionlint passes each workflow, and our own", async () => {
  const cwd = scratch();
  const paths = managers.map((packageManager) => {
    writeFileSync(join(cwd, `${packageManager}.yml`), filesFor({ packageManager })[workflow]);
    return `${packageManager}.yml`;
  });
  const result = await execa(actionlint[0], [...paths, join(repository, workflow)], {
    cwd,
    reject: false,
  });
  expect([result.stdout, result.exitCode]).toEqual(["", 0]);
});

describe.skipIf(!compose)("compose.yaml, as Docker Compose reads it", () => {
  async function load(...flags) {
    const root = await generate(["--tools", "none", ...flags]);
    const { stdout, stderr } = await execa(
      compose[0],
      [...compose.slice(1), "config", "--format", "json"],
      {
        cwd: root,
        env: scratchEnv(),
        extendEnv: false,
      },
    );
    expect(stderr).toBe("");
    const { services } = JSON.parse(stdout);
    for (const port of Object.values(services).flatMap(({ ports = [] }) => ports)) {
      expect(port.host_ip).toBe("127.0.0.1");
    }
    return {
      root,
      services,
      env: existsSync(join(root, ".env")) ? parseEnv(read(root, ".env")) : {},
    };
  }

  test("PostgreSQL: two replicas and .env reach one database, and only .env has secrets", async () => {
    const { root, services, env } = await load("--store", "postgres");
    const { proxy, server, database } = services;
    const { POSTGRES_USER, POSTGRES_PASSWORD, POSTGRES_DB } = database.environment;
    const url = (place) =>
      `postgres://${POSTGRES_USER}:${POSTGRES_PASSWORD}@${place}/${POSTGRES_DB}`;
    expect(env.MCP_STORE_URL).toBe(url(`127.0.0.1:${database.ports[0].published}`));
    expect(server.environment).toMatchObject({
      MCP_STORE_URL: url(`database:${database.ports[0].target}`),
      MCP_AUTH_TOKENS: env.MCP_AUTH_TOKENS,
      MCP_PUBLIC_URL: `http://127.0.0.1:${proxy.ports[0].published}/mcp`,
    });
    expect([server.deploy.replicas, server.ports]).toEqual([2, undefined]);
    for (const path of ["compose.yaml", "Dockerfile", ".mcp-gen/pristine.json"]) {
      expect(read(root, path)).not.toContain(POSTGRES_PASSWORD);
      expect(read(root, path)).not.toContain(env.MCP_AUTH_TOKENS.split(":")[1]);
    }
  });

  test.each([
    "postgres://me:hunter2$x@db.example/own?a=1&b=2",
    "postgres://me:hunter2'x@db.example/own",
    "rediss://:hunter2$x'y@db.example:6380",
  ])("with --store-url %s the replicas use that database, and only .env names it", async (url) => {
    const { root, services, env } = await load("--store-url", url);
    expect(Object.keys(services).sort()).toEqual(["proxy", "server"]);
    // Compose prints a dollar sign doubled.
    expect(services.server.environment.MCP_STORE_URL.replaceAll("$$", "$")).toBe(env.MCP_STORE_URL);
    expect(decodeURIComponent(env.MCP_STORE_URL)).toBe(url);
    const { ".env": _, ...committed } = snapshot(root);
    expect(JSON.stringify(committed)).not.toMatch(/hunter2|db\.example/);
  });

  test("Redis with stdio: the database alone, durable, at the address in .env", async () => {
    const { services, env } = await load("--store", "redis", "--transport", "stdio");
    expect(Object.keys(services)).toEqual(["database"]);
    expect(env.MCP_STORE_URL).toBe(`redis://127.0.0.1:${services.database.ports[0].published}`);
    expect(services.database.command.join(" ")).toContain(
      "--appendonly yes --appendfsync always --maxmemory-policy noeviction",
    );
  });

  test.each([
    ["sqlite", "sqlite:/data/store.sqlite", ["/data"]],
    ["memory", "memory:", undefined],
  ])("%s: one server", async (store, url, folders) => {
    const { services } = await load("--store", store);
    expect(Object.keys(services)).toEqual(["server"]);
    expect(services.server.environment.MCP_STORE_URL).toBe(url);
    expect(services.server.volumes?.map(({ target }) => target)).toEqual(folders);
  });
});

test("upgrade brings the deployment files of the new answers", async () => {
  const cwd = await generate(["--tools", "none", "--transport", "stdio"]);
  const { exitCode } = await mcpGen(["upgrade", "--store", "postgres", "--transport", "both"], {
    cwd,
  });
  expect(exitCode).toBe(0);
  for (const [path, text] of Object.entries(filesFor({ store: "postgres" }))) {
    expect(read(cwd, path)).toBe(text);
  }
});
