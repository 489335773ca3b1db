// The scripts that run a Worker on its author's machine.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { freePort } from "../../src/system/port.js";
import { write } from "../generator/support.js";
import { bundle, generate, lacksNode, node, run } from "./support.js";

const SERVER = `import { defineServer } from "./runtime/index.js";
export default defineServer({
  routes(app) {
    app.get("/greeting", (c) => c.text(process.env.GREETING ?? ""));
  },
});`;

/** What the project's README has its author set for the deployed Worker. */
const DEPLOYED = `"vars": {
    "MCP_PUBLIC_URL": "https://deployed.example/mcp",
    "MCP_OAUTH_ISSUER": "http://127.0.0.1:1",
  }`;

const MOCKED = `import { expect, it, vi } from "vitest";
import { createServices } from "../src/services.js";
vi.mock("cloudflare:workers", () => ({ env: { NAME: "fake" } }));
it("is mocked", async () => expect(await createServices()).toEqual({ NAME: "fake" }));`;

const patience = { timeout: 90_000, interval: 250 };

describe.skipIf(lacksNode())("a local run", () => {
  let root;
  const read = (path) => readFileSync(join(root, path), "utf8");
  const get = async (port, path) => (await fetch(`http://127.0.0.1:${port}${path}`)).text();
  const announced = async (port) =>
    JSON.parse(await get(port, "/.well-known/oauth-protected-resource/mcp")).resource;

  function start(script, ...more) {
    const [program, ...args] = JSON.parse(read("package.json")).scripts[script].split(" ");
    const options = { reject: false, all: true };
    const child = run(root, program === "node" ? node : program, [...args, ...more], options);
    onTestFinished(async () => {
      child.kill();
      await child;
    });
    return child;
  }

  beforeAll(async () => {
    root = await generate(["--auth", "oauth", "--tools", "hello"]);
    write(root, "src/server.ts", SERVER);
    write(root, "wrangler.jsonc", read("wrangler.jsonc").replace(/\}\n$/, `  ${DEPLOYED}\n}\n`));
    await bundle(root);
  });

  test.for(["dev", "start"])("%s takes PORT, and not the deployed URL", async (script) => {
    const port = await freePort();
    write(root, ".dev.vars", `\uFEFFPORT=${port}\r\nGREETING='a#b'\r\n`);
    start(script);
    await expect.poll(() => announced(port), patience).toBe(`http://127.0.0.1:${port}/mcp`);
    expect(await get(port, "/greeting")).toBe("a#b");
  });

  test("dev takes --port, follows .dev.vars past a mistake, and leaves nothing running", async () => {
    const port = await freePort();
    write(root, ".dev.vars", "GREETING=one\n");
    const dev = start("dev", "--port", String(port));
    let errors = "";
    dev.stderr.on("data", (text) => (errors += text));
    await expect.poll(() => announced(port), patience).toBe(`http://127.0.0.1:${port}/mcp`);

    write(root, ".dev.vars", "GREETING=t#wo\n");
    await expect.poll(() => errors, patience).toContain("a # would cut the value of GREETING");
    write(root, ".dev.vars", "GREETING=three\nMCP_PUBLIC_URL=https://tunnel.example/mcp\n");
    await expect.poll(() => get(port, "/greeting"), patience).toBe("three");
    expect(await announced(port)).toBe("https://tunnel.example/mcp");

    dev.kill();
    await dev;
    await expect(get(port, "/greeting")).rejects.toThrow();
  });

  test.for(["dev", "start"])("%s refuses a line that would be misread", async (script) => {
    write(root, ".dev.vars", "PORT=0\nAPI_KEY=cut#short\n");
    expect(await start(script)).toMatchObject({
      exitCode: 1,
      all: expect.stringMatching(/^In \.dev\.vars, a # would cut the value of API_KEY short.*$/),
    });
  });

  test("start prints the server's log alone, and why it cannot listen", async () => {
    const port = await freePort();
    write(root, ".dev.vars", `PORT=${port}\nMCP_RATE_LIMIT=many\n`);
    const first = start("start");
    await expect.poll(() => get(port, "/healthz"), patience).toContain("cannot start");

    const second = await start("start");
    expect(second.exitCode).toBe(1);
    expect(second.all).toMatch(new RegExp(`127.0.0.1:${port}.*with PORT`));
    expect(second.all).not.toMatch(/^\s+at /m);

    first.kill();
    const { all } = await first;
    expect(all).toContain("MCP_RATE_LIMIT: ");
    expect(all).not.toMatch(/env\.MCP_STORE|wrangler:info/);
  });

  test("start ends with the reason if the build throws as it loads", async () => {
    write(root, ".dev.vars", "PORT=0\n");
    write(root, "build/index.js", `crypto.randomUUID();\n${read("build/index.js")}`);
    expect(await start("start")).toMatchObject({
      exitCode: 1,
      all: expect.stringContaining("Disallowed operation called within global scope"),
    });
  });

  test("start asks for a build that is missing", async () => {
    write(root, ".dev.vars", "PORT=0\n");
    rmSync(join(root, "build"), { recursive: true });
    expect(await start("start")).toMatchObject({
      exitCode: 1,
      all: "There is no build/index.js. Run the build script first.",
    });
  });

  test("the project's tests load code that imports Cloudflare's modules", async () => {
    const imports = 'import { env } from "cloudflare:workers";\nimport "cloudflare:email";\n';
    write(root, "src/services.ts", `${imports}export const createServices = async () => env;`);
    write(root, "test/mocked.test.ts", MOCKED);
    expect((await run(root, "npm", ["test"])).stdout).toMatch(/Tests +\d+ passed/);
  });
});
