// A server's start and end.
import { expect } from "vitest";
import { gate, textOf, until } from "../harness/clients.js";

export const lifetime = {
  needs: ["process"],
  define(it) {
    it.for([
      [{ MCP_AUTH_TOKENS: "ann:s3cret" }, "could be guessed"],
      [{ MCP_AUTH_TOKENS: "s3cret" }, "MCP_AUTH_TOKENS"],
      [{ MCP_AUTH: "none", MCP_PUBLIC_URL: "https://a.example/mcp" }, "MCP_ALLOW_UNAUTHENTICATED"],
      [{ MCP_AUTH: "none", MCP_ALLOWED_HOSTS: "tunnel.example" }, "MCP_ALLOW_UNAUTHENTICATED"],
      [{ MCP_LEASE_SECONDS: "soon" }, "MCP_LEASE_SECONDS"],
    ])("%j stops start-up, and no secret is shown", async ([settings, expected], { start }) => {
      const { message } = await start(settings).catch((error) => error);
      expect(message).toMatch(/^It exited with 1:/);
      expect(message).toContain(expected);
      expect(message).not.toContain("s3cret");
    });

    it("SIGTERM fails readiness, and lets a call finish", async ({ start, probe }) => {
      const { server, status, output } = await start({ MCP_DRAIN_DELAY_SECONDS: "2" });
      const finish = gate();
      const { keyed, runs } = probe(() => finish);
      const write = output("probe_write", keyed);
      await until(() => runs.length);
      const exited = server.stop("SIGTERM");
      await until(async () => (await status("/readyz")) === 503);
      finish.open();
      expect(await write).toEqual({ n: 1 });
      expect(await exited).toBe(0);
    });

    it("what is left at the drain's deadline is stopped, and still answered", async ({
      start,
      probe,
    }) => {
      const { server, call } = await start({ MCP_DRAIN_SECONDS: "0.1" });
      const { keyed, runs } = probe(gate);
      const write = call("probe_write", keyed);
      await until(() => runs.length);
      const exited = server.stop("SIGTERM");
      expect(textOf(await write)).toMatch(/outcome is unknown.*shut down/);
      expect(await exited).toBe(0);
    });
  },
};
