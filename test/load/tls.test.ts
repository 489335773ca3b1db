// Redis and PostgreSQL behind a certificate from a private authority.
import { execFileSync } from "node:child_process";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../../src/system/port.js";
import { launch, launchHttp } from "../runtime/process.js";
import { lacks, PASSWORD, startDatabase } from "../support/databases.js";
import { build, generate } from "../support/project.js";

function certificates() {
  const dir = mkdtempSync(join(tmpdir(), "mcp-tls-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
  for (const more of [
    "-subj /CN=authority -keyout ca.key -out ca.pem",
    "-subj /CN=localhost -addext subjectAltName=DNS:localhost -CA ca.pem -CAkey ca.key -keyout key.pem -out cert.pem",
  ]) {
    execFileSync("openssl", `${request} ${more}`.split(" "), { cwd: dir, stdio: "pipe" });
  }
  const [ca, cert, key] = ["ca.pem", "cert.pem", "key.pem"].map((name) => join(dir, name));
  if (process.getuid?.() === 0) {
    // Under root, PostgreSQL runs as nobody, and must own its key.
    const nobody = Number(execFileSync("id", ["-u", "nobody"]));
    for (const path of [dir, key]) chownSync(path, nobody, -1);
  }
  return { ca, cert, key };
}

const START_WITH_TLS = {
  async redis({ cert, key }) {
    const port = await freePort();
    const files = ["--tls-cert-file", cert, "--tls-key-file", key];
    const settings = ["--tls-port", `${port}`, "--tls-auth-clients", "no", ...files];
    const { stop } = await startDatabase("redis", settings);
    return { stop, url: `rediss://:${PASSWORD}@localhost:${port}` };
  },
  async postgres({ cert, key }) {
    const settings = ["--ssl=on", `--ssl_cert_file=${cert}`, `--ssl_key_file=${key}`];
    const { stop, url } = await startDatabase("postgres", settings);
    return { stop, url: `${url.replace("127.0.0.1", "localhost")}?sslmode=verify-full` };
  },
};

for (const [kind, start] of Object.entries(START_WITH_TLS)) {
  test.skipIf(lacks(kind))(`${kind}: start-up says what to set, and that works`, async () => {
    const files = certificates();
    const { url, stop } = await start(files);
    onTestFinished(stop);
    const entry = await build(await generate(["--store", kind]));

    const refused = launch(entry, ["http"], { MCP_STORE_URL: url });
    expect(await refused.exited).toBe(1);
    expect(refused.stderr).toMatch(/private authority, set NODE_EXTRA_CA_CERTS.*sslrootcert/);

    const remedies = [{ MCP_STORE_URL: url, NODE_EXTRA_CA_CERTS: files.ca }];
    if (kind === "postgres") remedies.push({ MCP_STORE_URL: `${url}&sslrootcert=${files.ca}` });
    for (const env of remedies) {
      const server = await launchHttp(entry, env);
      expect((await server.call("create_basket")).structuredContent).toHaveProperty("basket_id");
    }
  });
}
