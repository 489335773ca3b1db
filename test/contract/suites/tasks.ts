import { expect } from "vitest";
import { TASKS } from "../../runtime/wire.js";
import { eras, gate, sdkClient, textOf, until } from "../harness/clients.js";
import { Refuse } from "../harness/witness.js";

const withTasks = { capabilities: TASKS };
const completed = (n) => ({ status: "completed", result: { n } });
const get = async (client, taskId) => (await client.rpc("tasks/get", { taskId }, withTasks)).result;

function ending(client, taskId) {
  return until(async () => {
    const task = await get(client, taskId);
    return task.status !== "working" && task;
  });
}

export const tasks = {
  needs: ["tasks"],
  everyStore: true,
  define(it) {
    it("are followed on any replica, and a key gives the same one", async ({ one, two, probe }) => {
      const finish = gate();
      const { keyed, runs } = probe(({ progress }) => progress(41).then(() => finish));
      const start = (client) => client.call("probe_write_task", keyed, withTasks);
      const [created, again] = await Promise.all([start(one), start(two)]);
      expect(created).toMatchObject({
        resultType: "task",
        status: "working",
        taskId: again.taskId,
      });
      expect(created.ttlMs).toBeGreaterThanOrEqual(24 * 3600_000);
      await until(async () => (await get(two, created.taskId)).statusMessage?.includes("41"));

      finish.open();
      expect((await ending(two, created.taskId)).result.structuredContent).toEqual(completed(1));
      expect((await start(two)).taskId).toBe(created.taskId);
      expect(await two.text("probe_write_task", { ...keyed, other: 1 }, withTasks)).toContain(
        "Drop that",
      );
      expect(runs).toHaveLength(1);
    });

    it("stop when their owner cancels, on any replica, and are unknown to others", async ({
      one,
      two,
      stranger,
      probe,
    }) => {
      const { id, keyed, runs } = probe(({ untilStopped }) =>
        untilStopped().then(() => Promise.reject(new Error("Stopped."))),
      );
      const read = (await one.call("probe_read_task", { id }, withTasks)).taskId;
      const write = (await one.call("probe_write_task", keyed, withTasks)).taskId;
      await until(() => runs.length === 2);

      for (const method of ["tasks/get", "tasks/cancel", "tasks/update"]) {
        const send = (taskId) => stranger.rpc(method, { taskId, inputResponses: {} }, withTasks);
        const { error } = await send(read);
        expect(error).toEqual({ ...(await send("a-b")).error, code: -32602 });
      }
      expect(await stranger.text("get_job", { job_id: read })).toContain("Unknown or expired job");
      expect((await get(two, read)).status).toBe("working");

      for (const taskId of [read, write]) await two.rpc("tasks/cancel", { taskId }, withTasks);
      await until(() => runs.every(({ stopped }) => stopped));
      expect((await ending(two, read)).status).toBe("cancelled");
      expect(textOf((await ending(two, write)).result)).toContain("outcome is unknown");
      expect(runs).toHaveLength(2);
    });
  },
};

export const taskEndings = {
  needs: ["tasks"],
  define(it) {
    it("a tool error completes a task, and a crash fails it with only an id", async ({
      one,
      probe,
    }) => {
      async function after(error) {
        const { id } = probe(() => Promise.reject(error));
        return ending(one, (await one.call("probe_read_task", { id }, withTasks)).taskId);
      }
      expect(await after(new Refuse("No stock."))).toMatchObject({
        status: "completed",
        result: { isError: true, content: [{ text: "No stock." }] },
      });
      expect(await after(new Error("secret"))).toMatchObject({
        status: "failed",
        error: {
          code: -32603,
          message: expect.stringMatching(/^Internal error [\da-f-]{36}\. [^:]+$/),
        },
      });
    });

    it.for(eras)(
      "a %s client without Tasks is asked, and gets the result",
      async (era, { one, two, probe }) => {
        const { call, questions } = await sdkClient([one, two], era, () => ({
          action: "accept",
          content: { n: 3 },
        }));
        const { keyed } = probe(async ({ ask }) => ({ n: await ask("How many?") }));
        expect((await call("probe_write_task", keyed)).structuredContent).toEqual(completed(3));
        expect((await call("probe_write_task", keyed)).structuredContent._notice).toContain(
          "Replay",
        );
        expect(questions).toMatchObject([{ message: "How many?" }]);
      },
    );

    it("a slow one gives such a client a job, and says what to do next", async ({
      start,
      probe,
    }) => {
      const { call, output } = await start({ MCP_JOB_WAIT_SECONDS: "0" });
      const finish = gate();
      const { keyed } = probe(() => finish);
      const first = await call("probe_write_task", keyed);
      const { job_id, _notice } = first.structuredContent;
      expect(_notice).toMatch(/^The job is still working\. Call get_job/);
      expect(textOf(first)).toContain(_notice);
      expect((await call("get_job", { job_id })).structuredContent._notice).toBe(_notice);
      expect((await call("probe_write_task", keyed)).structuredContent._notice).toMatch(
        /^Replay.*still working/,
      );
      finish.open();
      await expect
        .poll(() => output("get_job", { job_id }), { timeout: 30_000 })
        .toEqual(completed(1));
    });
  },
};

export const taskRecovery = {
  needs: ["tasks", "durable"],
  define(it) {
    it("after kill -9, a poll runs a read again, and ends a write as unknown", async ({
      start,
      probe,
    }) => {
      const client = await start({ MCP_LEASE_SECONDS: "1" });
      const [read, write] = [probe(({ count }) => (count === 1 ? gate() : {})), probe(gate)];
      const readId = (await client.call("probe_read_task", { id: read.id }, withTasks)).taskId;
      const writeId = (await client.call("probe_write_task", write.keyed, withTasks)).taskId;
      await until(() => read.runs.length && write.runs.length);
      await client.server.stop();
      await client.server.listen();

      expect((await ending(client, readId)).result.structuredContent).toEqual(completed(2));
      expect(textOf((await ending(client, writeId)).result)).toContain("outcome is unknown");
      expect(write.runs).toHaveLength(1);
    });
  },
};
