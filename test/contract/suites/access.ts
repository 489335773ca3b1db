// Who may come in.
import { request } from "node:http";
import { expect } from "vitest";
import { wire } from "../../runtime/wire.js";
import { eras, tokenOf, until } from "../harness/clients.js";

/** Lists the tools, with headers that `fetch` would not send. Gives the response. */
function list({ server, user }, more = {}) {
  const { method, headers, body } = wire("tools/list", {}, { token: tokenOf(user), headers: more });
  return new Promise((resolve, reject) => {
    request(server.url, { method, headers }, (response) => resolve(response.resume()))
      .on("error", reject)
      .end(body);
  });
}
const status = async (...args) => (await list(...args)).statusCode;

export const access = {
  needs: ["core"],
  define(it) {
    it("the user comes from the token, and without one nothing runs", async ({ one, probe }) => {
      const { id, runs } = probe();
      for (const token of [undefined, "wrong", `${tokenOf(one.user)}x`]) {
        const response = await one.post(
          "tools/call",
          { name: "probe_read", arguments: { id } },
          { token },
        );
        expect(response.status).toBe(401);
        expect(response.headers.get("www-authenticate")).toMatch(/^Bearer/);
      }
      await one.output("probe_read", { id });
      expect(runs.map(({ user }) => user)).toEqual([one.user]);
      expect([await one.status("/healthz"), await one.status("/readyz")]).toEqual([200, 200]);
    });

    it("foreign hosts and origins, other methods and other paths are refused", async ({ one }) => {
      expect(await status(one, { host: `localhost:${one.server.port}` })).toBe(200);
      for (const [headers, setting] of [
        [{ host: "other.example" }, "MCP_ALLOWED_HOSTS"],
        [{ origin: "https://other.example" }, "MCP_ALLOWED_ORIGINS"],
        [{ origin: "null" }, "MCP_ALLOWED_ORIGINS"],
      ]) {
        const logged = one.server.log.length;
        expect(await status(one, headers)).toBe(403);
        await until(() => one.server.log.includes(setting, logged));
      }
      for (const method of ["GET", "DELETE", "OPTIONS"]) {
        const response = await fetch(one.server.url, { method });
        expect([response.status, response.headers.get("allow")]).toEqual([405, "POST"]);
      }
      expect(await one.status("/other")).toBe(404);
    });

    it("settings allow more hosts, origins and scopes", async ({
      start,
      user,
      stranger,
      probe,
    }) => {
      const admin = await start({
        MCP_ALLOWED_HOSTS: "Shop.internal",
        MCP_ALLOWED_ORIGINS: "https://App.example/",
        MCP_TOKEN_SCOPES: `${user}=admin`,
        MCP_SCOPE_IMPLIES: "admin=staff, staff=probe:use admin",
      });
      expect(await status(admin, { host: "shop.internal:3000" })).toBe(200);
      const origin = "https://app.example";
      expect((await list(admin, { origin })).headers["access-control-allow-origin"]).toBe(origin);
      expect(await status(admin, { origin: `${origin}:444` })).toBe(403);

      const { id, runs } = probe();
      for (const era of eras) {
        await admin.output("probe_scoped", { id }, { era });
        const params = { name: "probe_scoped", arguments: { id } };
        const refused = await admin.as(stranger.user).post("tools/call", params, { era });
        expect(refused.status).toBe(403);
        expect(refused.headers.get("www-authenticate")).toMatch(
          /insufficient_scope.*scope="probe:use"/,
        );
      }
      expect(runs.map((run) => run.user)).toEqual([user, user]);
    });

    it("without auth, nobody holds a scope or comes through a proxy", async ({ start }) => {
      const open = await start({ MCP_AUTH: "none" });
      expect(await status(open, { authorization: undefined })).toBe(200);
      expect((await open.post("tools/call", { name: "probe_scoped" })).status).toBe(403);
      for (const name of ["x-forwarded-for", "forwarded", "x-real-ip", "via", "cf-connecting-ip"]) {
        expect(await status(open, { [name]: "203.0.113.7" }), name).toBe(403);
      }
    });
  },
};
