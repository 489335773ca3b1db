import { expect } from "vitest";
import { cancelOf, message } from "../../runtime/wire.js";
import { scratch } from "../../support/cli.js";
import { eras, gate, textOf, until } from "../harness/clients.js";

/** Makes a write on a new server, which then exits. */
async function writeOnce(startStdio, settings, keyed, era = "modern") {
  const { server, text } = await startStdio(era, settings);
  const answer = await text("probe_write", keyed);
  server.child.stdin.end();
  expect(await server.exited).toBe(0);
  return answer;
}

export const stdio = {
  needs: ["stdio"],
  define(it) {
    it.for(eras)(
      "carries only the protocol, for the user local (%s)",
      async (era, { startStdio, probe }) => {
        const { server, output, messages } = await startStdio(era);
        const { id, runs } = probe(async ({ print, progress }) => {
          await print("printed by a tool");
          await progress(1);
        });
        server.child.stdin.write("not json\n");
        const params = { _meta: { progressToken: "p" } };
        expect(await output("probe_scoped", { id }, { params })).toEqual({ n: 1 });
        expect(runs[0].user).toBe("local");
        expect(messages().at(-2).params).toMatchObject({ progressToken: "p", progress: 1 });
        await until(() => server.log.includes("printed by a tool"));
      },
    );
  },
};

export const localServers = {
  needs: ["stdio", "durable"],
  define(it) {
    it("stop a read and finish a write when stdin ends", async ({ startStdio, probe }) => {
      const settings = { HOME: scratch() };
      const { server, send } = await startStdio("modern", settings);
      const finish = gate();
      const [read, write] = [probe(({ untilStopped }) => untilStopped()), probe(() => finish)];
      send(message("tools/call", { name: "probe_read", arguments: { id: read.id } }, { id: 1 }));
      send(message("tools/call", { name: "probe_write", arguments: write.keyed }, { id: 2 }));
      await until(() => read.runs.length && write.runs.length);
      server.child.stdin.end();
      await until(() => read.runs[0].stopped);
      finish.open();
      expect(await server.exited).toBe(0);
      expect(await writeOnce(startStdio, settings, write.keyed, "legacy")).toContain("Replay");
    });

    it("replay across a restart, but never one another when their settings differ", async ({
      startStdio,
      probe,
    }) => {
      const HOME = scratch();
      const { keyed, runs } = probe();
      for (const settings of [{}, { PROBE_ACCOUNT: "a" }, { PROBE_ACCOUNT: "b" }]) {
        expect(await writeOnce(startStdio, { HOME, ...settings }, keyed)).not.toContain("Replay");
      }
      const again = { HOME, PROBE_ACCOUNT: "a", SHLVL: "2", LOG_LEVEL: "debug" };
      expect(await writeOnce(startStdio, again, keyed)).toMatch(/^\{"n":2\}\nReplay/);
      expect(new Set(runs.map(({ key }) => key)).size).toBe(3);
    });
  },
};

export const installs = {
  needs: ["stdio", "sqlite"],
  everyStore: true,
  define(it) {
    it("with the default file, each forwards keys of its own", async ({ startStdio, probe }) => {
      const { keyed, runs } = probe();
      for (const HOME of [scratch(), scratch()]) {
        await writeOnce(startStdio, { HOME, MCP_STORE_URL: "sqlite:" }, keyed);
      }
      expect(new Set(runs.map(({ key }) => key)).size).toBe(2);
    });
  },
};

export const stdioCancellation = {
  needs: ["stdio", "cancellation"],
  define(it) {
    it.for(eras)(
      "stops the tool, whose request gets no response (%s)",
      async (era, { startStdio, probe }) => {
        const { send, call, messages } = await startStdio(era);
        const { id, runs } = probe(({ untilStopped }) => untilStopped());
        send(message("tools/call", { name: "probe_read", arguments: { id } }, { era, id: "slow" }));
        await until(() => runs.length);
        send(JSON.parse(cancelOf("slow")));
        await until(() => runs[0].stopped);
        expect(textOf(await call("probe_read", { id: probe().id }))).toBe('{"n":1}');
        expect(messages().map((each) => each.id)).not.toContain("slow");
      },
    );
  },
};
