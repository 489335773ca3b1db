import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * A model on loopback that does as the test says. `api` speaks one maker's protocol:
 * - `isTurn(url, body)`: whether a request is a turn of the conversation, and not a side request.
 * - `results(body)`: the tools' results so far, each as `{ text, images }`.
 * - `callEvents(name, args, index)`: the server-sent events of a reply that calls a tool.
 */
export async function startModel(api) {
  let takeTurn;
  const nextTurn = () => new Promise((resolve) => (takeTurn = resolve));
  let turn = nextTurn();
  let calls = 0;

  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body || !api.isTurn(request.url, body)) return void response.writeHead(404).end("{}");
    takeTurn({ body, response });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  async function respond(events) {
    const { response } = await turn;
    turn = nextTurn();
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) {
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    }
    response.end();
  }

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** All that the model was sent for the turn that it is in. */
    prompt: async () => (await turn).body,
    /** Calls a tool, and gives what the client then shows the model. */
    async call(name, args = {}) {
      await respond(api.callEvents(name, args, calls++));
      return api.results((await turn).body).at(-1);
    },
    close: () => void server.close().closeAllConnections(),
  };
}
