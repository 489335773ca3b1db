// examples/help-desk, laid over a fresh project and served from a real PostgreSQL.
import { createHash } from "node:crypto";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launchHttp, newClient } from "../runtime/process.js";
import { mcpGen, repository } from "../support/cli.js";
import { lacks, startDatabase } from "../support/databases.js";
import { generate, script } from "../support/project.js";

const example = join(repository, "examples/help-desk/src");
const secrets = {
  FIRST_ADMIN_KEY: "the-first-admins-key",
  MAIL_WEBHOOK_TOKEN: "the-mail-providers-token",
  METRICS_TOKEN: "the-scrapers-own-token",
};

test("it has no file of the runtime", () => {
  expect(readdirSync(example)).not.toContain("runtime");
});

describe.skipIf(lacks("postgres"))("the help desk", () => {
  let database, root;
  beforeAll(async () => {
    database = await startDatabase("postgres");
    const flags = "--transport http --auth custom --tools none --store-url".split(" ");
    root = await generate([...flags, database.url], "help-desk");
    cpSync(example, join(root, "src"), { recursive: true });
    await script(root, "build");
  });
  afterAll(() => database.stop());

  const start = () => launchHttp(join(root, "build/index.js"), secrets);
  const asAdmin = (url, line) =>
    mcpGen([
      "call",
      ...line.split(" "),
      "--json",
      "--url",
      url,
      "--header",
      `X-Api-Key: ${secrets.FIRST_ADMIN_KEY}`,
    ]);

  test.each(["modern", "legacy"])(
    "a %s agent is let in, works, is audited and is locked out",
    async (era) => {
      const [one, other] = await Promise.all([start(), start()]);
      const key = `the-key-of-${era}`;
      const sha256 = createHash("sha256").update(key).digest("hex");
      const added = await asAdmin(
        one.url,
        `admin_add_key owner=${era} role=agent sha256=${sha256}`,
      );
      expect(added.json).toMatchObject({ ok: true });

      const agent = newClient(era);
      const requestInit = { headers: { authorization: `Bearer ${key}` } };
      await agent.connect(new StreamableHTTPClientTransport(new URL(one.url), { requestInit }));
      const call = async (name, args) =>
        (await agent.callTool({ name, arguments: args })).structuredContent;
      const names = (await agent.listTools()).tools.map(({ name }) => name);
      expect(names.sort()).toEqual([
        "get_ticket",
        "open_ticket",
        "reply_to_ticket",
        "search_tickets",
      ]);
      await expect(call("admin_read_audit", { owner: "admin" })).rejects.toThrow(
        /admin_read_audit/,
      );

      const ticket = {
        requester: "a@example.com",
        subject: `${era} printer`,
        body: "It's on fire.",
        idempotency_key: "ticket-1",
      };
      const { id } = await call("open_ticket", ticket);
      expect((await other.call("open_ticket", ticket, { token: key })).structuredContent.id).toBe(
        id,
      );
      await call("reply_to_ticket", {
        id,
        body: "Put out.",
        status: "closed",
        idempotency_key: "reply-001",
      });
      expect((await call("search_tickets", { words: era })).tickets).toMatchObject([
        { id, status: "closed" },
      ]);
      expect((await call("get_ticket", { id })).replies).toEqual([
        { author: era, body: "Put out." },
      ]);

      const { json } = await asAdmin(other.url, `admin_read_audit owner=${era}`);
      const opened = json.result.structuredContent.calls.filter(
        ({ name }) => name === "open_ticket",
      );
      expect(opened.map(({ outcome }) => outcome)).toEqual(["replayed", "ok"]);

      expect((await asAdmin(other.url, `admin_revoke_keys owner=${era} --yes`)).exitCode).toBe(0);
      expect((await one.post("tools/list", {}, { token: key })).status).toBe(401);
    },
  );

  test("mail makes one ticket however often it is delivered, and /metrics counts it", async () => {
    const { url } = await start();
    const send = (path, token, body) =>
      fetch(new URL(path, url), {
        headers: { authorization: `Bearer ${token}` },
        ...(body && { method: "POST", body: JSON.stringify(body) }),
      });
    const mail = {
      message_id: "<1@example.com>",
      from: "b@example.com",
      subject: "Help",
      text: "Please.",
    };
    const deliver = (body, token = secrets.MAIL_WEBHOOK_TOKEN) =>
      send("/webhooks/mail", token, body);

    expect(await (await deliver(mail)).json()).toEqual(await (await deliver(mail)).json());
    expect((await deliver({ ...mail, text: "\0" })).status).toBe(400);
    expect((await deliver(mail, "wrong")).status).toBe(401);
    expect(await (await send("/metrics", secrets.METRICS_TOKEN)).text()).toContain(
      '{status="open"} 1\n',
    );
    expect((await send("/metrics", "wrong")).status).toBe(401);
    expect((await mcpGen(["list", "--url", url])).stderr).toContain("Send a valid token");
  });
});
