// A built server's arguments, --help and --version.
import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { settingsFromArguments } from "../../templates/typescript/project/src/runtime/hosts/node/command-line/arguments.js";
import { ownSettings } from "../../templates/typescript/project/src/runtime/hosts/node/command-line/own-settings.js";
import { isSecret } from "../../src/clients/secrets.js";
import { readSettings } from "../../templates/typescript/project/src/runtime/engine/read-settings.js";
import { buildFixture, launch } from "../runtime/process.js";
import { z } from "../runtime/support.js";

describe("arguments", () => {
  const settings = z.object({
    NOTES_DIR: z.string(),
    INDEX: z.string().optional(),
    LIMIT: z.coerce.number().default(5),
    READ_ONLY: z.stringbool().default(false),
  });
  const read = (...args) =>
    settingsFromArguments(args, { settings, positionals: ["NOTES_DIR", "INDEX"] });

  it.each([
    [["a", "b"], { NOTES_DIR: "a", INDEX: "b" }],
    [["b", "--notes-dir", "a"], { NOTES_DIR: "a", INDEX: "b" }],
    [["--limit=7", "--read-only", "a"], { LIMIT: "7", READ_ONLY: "true", NOTES_DIR: "a" }],
    [["--limit", "-1"], { LIMIT: "-1" }],
    [["--read-only", "false"], { READ_ONLY: "false" }],
    [["--read-only=false"], { READ_ONLY: "false" }],
    [["--no-read-only"], { READ_ONLY: "false" }],
    [["--", "--odd"], { NOTES_DIR: "--odd" }],
    [["~/notes", "~x"], { NOTES_DIR: `${homedir()}/notes`, INDEX: "~x" }],
  ])("%j", (args, expected) => expect(read(...args)).toEqual(expected));

  it.each([
    [["--readonly"], /no option --readonly/],
    [["--limit"], /--limit needs a value/],
    [["--limit", "--read-only"], /--limit needs a value/],
    [["--limit=1", "--limit=2"], /LIMIT is given twice/],
    [["a", "b", "c"], /too many arguments: it takes NOTES_DIR INDEX/],
  ])("refuses %j", (args, message) => expect(() => read(...args)).toThrow(message));
});

describe("a list", () => {
  const settings = z.object({ DIRS: z.array(z.string()).default([]) });
  const parsed = (env) => readSettings([settings], env, {})[0].DIRS;

  it("takes a repeated flag and all bare arguments, each whole", () => {
    const args = ["--dirs", "a,b", "--dirs=c", "~/d", "[e]"];
    const env = settingsFromArguments(args, { settings, positionals: ["DIRS"] });
    expect(parsed(env)).toEqual(["a,b", "c", `${homedir()}/d`, "[e]"]);
  });

  it.each(["a, b,", '["a","b"]'])("is read from the variable %s", (DIRS) => {
    expect(parsed({ DIRS })).toEqual(["a", "b"]);
  });
});

describe("a described setting", () => {
  const described = (name, schema) =>
    ownSettings({ settings: z.object({ [name]: schema }), positionals: [] })[0];

  it.each(["DB_PASS", "SMTP_PWD", "GITHUB_PAT", "SESSION_COOKIE", "BASIC_AUTH", "privateKey"])(
    "%s is a secret, as it is to register for any other server",
    (name) => {
      expect([described(name, z.string()).secret, isSecret(name, "x")]).toEqual([true, true]);
    },
  );

  it.each(["Server=db;Password=hunter2", "Authorization: Bearer 0123456789abcdef", "API_KEY=x"])(
    "%s is a secret under any name",
    (value) => expect(isSecret("EXTRA", value, { secret: false })).toBe(true),
  );

  it("is no secret if it counts tokens", () => {
    const setting = described("MAX_TOKENS", z.coerce.number().default(5));
    expect(setting).toMatchObject({ secret: false, default: 5 });
  });

  it("has no default that would mean something else if it were typed in", () => {
    const seconds = z.coerce.number().transform((value) => value * 1000);
    expect(described("WAIT", seconds.default(5000)).default).toBeUndefined();
    expect(described("QUIET", z.stringbool().default(false)).default).toBe(false);
  });

  it("has a flag that --version does not hide", () => {
    expect(described("VERSION", z.string()).flag).toBe("--set-version");
  });

  it("is off for false, however its boolean is declared", () => {
    const settings = z.object({ A: z.coerce.boolean().default(true), B: z.boolean().optional() });
    expect(readSettings([settings], { A: "false", B: "true" }, {})).toEqual([
      { A: false, B: true },
    ]);
  });

  it("keeps a secret's ~", () => {
    const project = { settings: z.object({ PASSWORD: z.string() }), positionals: [] };
    expect(settingsFromArguments(["--password", "~/x"], project)).toEqual({ PASSWORD: "~/x" });
  });
});

describe("a built server", () => {
  let entry;
  beforeAll(async () => {
    entry = await buildFixture((root) => {
      writeFileSync(
        join(root, "src/config.ts"),
        `import { z } from "zod";
        export const settings = z.object({
          API_TOKEN: z.string().default("built-in-secret"),
          NOTES_DIR: z.string().describe("The folder of notes.").meta({ path: "directory" }),
          LIMIT: z.coerce.number().default(5),
        });
        export const positionals = ["NOTES_DIR"];
        export type Config = z.output<typeof settings>;
        console.log("a library says hello");`,
      );
      writeFileSync(
        join(root, "src/services.ts"),
        `export interface Services {}
        export async function createServices(config) { console.error("dir=" + config.NOTES_DIR); return {}; }`,
      );
    });
  });
  async function run(...args) {
    const server = launch(entry, args);
    return Object.assign(server, { code: await server.exited });
  }

  it.each([[["given"]], [["stdio", "given"]], [["http", "--notes-dir", "given"]]])(
    "lets %j win over the environment",
    async (args) => {
      const server = launch(entry, args, { NOTES_DIR: "inherited" });
      await server.logged("dir=");
      expect(server.stderr).toContain("dir=given");
    },
  );

  it("shows both ways to give a missing setting", async () => {
    const { code, stderr } = await run();
    expect(code).toBe(1);
    expect(stderr).toContain("NOTES_DIR: is not set. Set that variable, or pass --notes-dir VALUE");
  });

  it("answers --help, --version and --describe without its settings", async () => {
    const help = await run("--help");
    expect(help.stdout).toMatch(/^Usage: \S+ \[stdio\|http\] \[options\] NOTES_DIR\n/);
    expect(help.stdout).toMatch(
      /--notes-dir VALUE +The folder of notes\. \(required; env: NOTES_DIR\)/,
    );
    expect(help.stdout).toContain("default: 5");
    expect((await run("--version")).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);

    const { stdout } = await run("--describe");
    expect(JSON.parse(stdout).settings).toMatchObject([
      { name: "NOTES_DIR", required: true, positional: true, path: "directory" },
      { name: "API_TOKEN", required: false, secret: true },
      { name: "LIMIT", type: "number", default: 5 },
    ]);
    expect(stdout + help.stdout).not.toContain("built-in-secret");
  });
});
