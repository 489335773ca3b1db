// What real clients send over HTTP, and the limits on it.
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { cancelOf, message, messagesOf } from "../../runtime/wire.js";
import { eras, gate, initialize, textOf, until } from "../harness/clients.js";

const withToken = (id, progressToken = 1) => ({
  name: "probe_read",
  arguments: { id },
  _meta: { progressToken },
});

export const requests = {
  needs: ["core"],
  define(it) {
    it.for(eras)(
      "get progress while the tool runs, only if they ask (%s)",
      async (era, { one, probe }) => {
        const finish = gate();
        const { id } = probe(async ({ progress }) => {
          for (const done of [2, 2, 1]) await progress(done);
          await finish;
        });
        const response = await one.post("tools/call", withToken(id, 0), { era });
        finish.open();
        expect(await messagesOf(response)).toMatchObject([
          { method: "notifications/progress", params: { progressToken: 0, progress: 2 } },
          { id: 1, result: { structuredContent: { n: 1 } } },
        ]);
        const silent = await one.post(
          "tools/call",
          { name: "probe_read", arguments: { id } },
          { era },
        );
        expect(await messagesOf(silent)).toMatchObject([{ id: 1 }]);
      },
    );

    it.for(eras)(
      "are answered in a form that their Accept allows (%s)",
      async (era, { one, probe }) => {
        const { id } = probe(({ progress }) => progress(1));
        for (const [accept, type] of [
          ["application/json", "application/json"],
          ["*/*", "application/json"],
          ["Application/JSON, text/event-stream;q=0", "application/json"],
          ["text/event-stream", "text/event-stream"],
        ]) {
          for (const request of [
            ["tools/call", withToken(id)],
            ["tools/list", { cursor: "" }],
          ]) {
            const response = await one.post(...request, { era, headers: { accept } });
            expect(response.headers.get("content-type"), accept).toContain(type);
            expect((await messagesOf(response)).at(-1)).toHaveProperty("result");
          }
        }
      },
    );

    it.for(eras)(
      "may say null for what they leave out, but not invent a cursor (%s)",
      async (era, { one }) => {
        const { tools } = (await one.rpc("tools/list", {}, { era })).result;
        expect((await one.rpc("tools/list", { cursor: null }, { era })).result.tools).toEqual(
          tools,
        );
        const body = '{"jsonrpc":"2.0","id":1,"method":"tools/list","params":null}';
        expect((await one.rpc("", {}, { era: "legacy", body })).result.tools).toHaveLength(
          tools.length,
        );
        expect(await one.output("search_orders", null, { era })).toEqual({ orders: [] });
        expect((await one.rpc("tools/list", { cursor: "nonsense" }, { era })).error.code).toBe(
          -32602,
        );
        expect((await one.rpc("tools/call", { name: "no_such_tool" }, { era })).error.code).toBe(
          -32602,
        );
      },
    );

    it("need no session, and lists are cached for their user alone", async ({ one }) => {
      expect((await one.rpc("tools/list")).result).toMatchObject({
        ttlMs: 60_000,
        cacheScope: "private",
      });
      for (const era of eras) {
        const response = await one.post(
          "tools/list",
          {},
          { era, headers: { "mcp-session-id": "old" } },
        );
        expect([response.status, response.headers.get("mcp-session-id")]).toEqual([200, null]);
      }
    });

    it("are limited for each user, and are told when to retry", async ({
      start,
      stranger,
      probe,
    }) => {
      const { call, as } = await start({ MCP_RATE_LIMIT: "1" });
      const { keyed, runs } = probe();
      await call("search_orders");
      const refused = await call("probe_write", keyed);
      expect(textOf(refused)).toMatch(
        /^Rate limit reached: 1 calls a minute\. Retry in \d+ seconds/,
      );
      expect(refused._meta["retry/afterSeconds"]).toBeGreaterThan(0);
      expect(runs).toEqual([]);
      expect(await as(stranger.user).output("search_orders")).toEqual({ orders: [] });
    });

    it.for(eras)("over a limit get a small refusal (%s)", async (era, { one }) => {
      const params = { name: "probe_read", arguments: { id: "none", lines: "HERE" } };
      const call = (lines) =>
        JSON.stringify(message("tools/call", params, { era })).replace('"HERE"', lines);
      const list = (length) => JSON.stringify(Array(length).fill(1));
      for (const [body, expected] of [
        [call(list(600_000)), /^413 .*larger than 1048576 bytes/s],
        [call(list(400_000)), /^400 .*more than 10000 elements/s],
        [call(JSON.stringify(list(400_000))), /^200 .*more than 10000 elements/s],
        [call(list(9000)), /^200 .*"isError":true/s],
        [call("[".repeat(400_000) + "]".repeat(400_000)), /^400 .*64 levels/s],
        ["{not json", /^400 .*-32700/s],
      ]) {
        const response = await one.post("tools/call", params, { era, body });
        const reply = `${response.status} ${await response.text()}`;
        expect(reply.slice(0, 5000)).toMatch(expected);
        expect(reply.length).toBeLessThan(5000);
      }
    });
  },
};

export const cancellation = {
  needs: ["cancellation"],
  define(it) {
    /** Its progress starts the reply, without which some platforms never notice a disconnect. */
    async function running(client, probe, options) {
      const { id, runs } = probe(({ progress, untilStopped }) => progress(1).then(untilStopped));
      const connection = new AbortController();
      const response = await client.post("tools/call", withToken(id), {
        ...options,
        signal: connection.signal,
      });
      return { run: runs[0], connection, response };
    }

    it("a modern call is cancelled by a disconnect", async ({ one, probe }) => {
      const { run, connection } = await running(one, probe);
      expect(run.stopped).toBeUndefined();
      connection.abort();
      await until(() => run.stopped);
    });

    it.for([0, 1])(
      "a legacy call is cancelled by a notification to replica %i",
      async (at, { one, two, probe }) => {
        const session = await initialize(one);
        const { run, response } = await running(one, probe, session);
        expect((await [one, two][at].post("", {}, { ...session, body: cancelOf(1) })).status).toBe(
          202,
        );
        await until(() => run.stopped);
        expect((await messagesOf(response)).filter((each) => "id" in each)).toEqual([]);
      },
    );

    it("a legacy call is not cancelled by a disconnect, or by another user, session or id", async ({
      one,
      two,
      stranger,
      probe,
    }) => {
      const [session, other] = [await initialize(one), await initialize(one)];
      const { run, connection } = await running(one, probe, session);
      connection.abort();
      for (const client of [one, two]) {
        await client.as(stranger.user).post("", {}, { ...session, body: cancelOf(1) });
        await client.post("", {}, { ...other, body: cancelOf(1) });
        await client.post("", {}, { ...session, body: cancelOf("1") });
      }
      await sleep(1200); // Long enough for two looks at the store.
      expect(run.stopped).toBeUndefined();
      await one.post("", {}, { ...session, body: cancelOf(1) });
      await until(() => run.stopped);
    });
  },
};
