// The other end of the probe tools: it sees each run of a body, and tells it what to do.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** Thrown by a body, to end its tool with a tool error. Any other exception is a crash. */
export class Refuse extends Error {}

export async function startWitness() {
  const bodies = new Map();
  /** For each run that is carrying out an order: who waits for its report. */
  const waiting = new Map();
  let runCount = 0;

  async function direct({ input, user, key }, firstResponse) {
    const run = String(++runCount);
    let response = firstResponse;
    const send = (order) => response.end(JSON.stringify({ run, ...order }));
    async function order(fields) {
      const report = await new Promise((resolve) => {
        waiting.set(run, resolve);
        send(fields);
      });
      response = report.response;
      return report.value ?? undefined;
    }

    const { body, runs } = bodies.get(input.id);
    const tool = {
      input,
      user,
      key,
      count: runs.length + 1,
      get: (key) => order({ do: "get", key }),
      set: (key, number) => order({ do: "set", key, number }),
      add: (key) => order({ do: "add", key }),
      list: async (key) => (await order({ do: "list", key })) ?? [],
      progress: (number) => order({ do: "progress", number }),
      print: (text) => order({ do: "print", text }),
      ask: (text) => order({ do: "ask", text }),
      isStopped: () => order({ do: "stopped" }),
      async untilStopped() {
        while (!(await tool.isStopped())) await sleep(25);
        tool.stopped = true;
      },
    };
    runs.push(tool);
    try {
      const { n = tool.count, text } = (await body(tool)) ?? {};
      send({ do: "return", number: n, text });
    } catch (error) {
      send({ do: error instanceof Refuse ? "refuse" : "crash", text: error.message });
    }
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    const report = await json(request).catch(() => undefined); // Its sender was killed.
    if (!report) return;
    if (report.run) waiting.get(report.run)({ value: report.value, response });
    else await direct(report, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    stop: () => server.close().closeAllConnections(),

    /**
     * Makes `body` the body of any probe tool that is called with the `id` that this gives. It may
     * return `{ n, text }`; `n` is otherwise the run's number. `keyed` is `id` with a key.
     */
    probe(body = () => {}) {
      const id = `probe-${bodies.size}`;
      const runs = [];
      bodies.set(id, { body, runs });
      return { id, runs, keyed: { id, idempotency_key: `key-of-${id}` } };
    },
  };
}
