// The test makes this the project's entry. It shows what local workerd hides: the size of the rows,
// and whether work is left running in the Worker, where a deployed one would be cut.
import { AsyncLocalStorage } from "node:async_hooks";
import worker, { McpStore as Generated } from "../index.js";
import { Scope } from "../runtime/store/scope.js";

const place = (globalThis.place = new AsyncLocalStorage());

export class McpStore extends Generated {
  fetch(request) {
    return place.run("object", () => super.fetch(request));
  }

  async inspect() {
    const bytes = "length(CAST(scope || key || value || version AS BLOB))";
    const query = `SELECT count(*) AS rows, max(${bytes}) AS largest FROM mcp_records`;
    return { ...this.ctx.storage.sql.exec(query).one(), alarm: await this.ctx.storage.getAlarm() };
  }
}

function asReceived(request) {
  const host = request.headers.get("x-deployed-at");
  if (!host) return request;
  const deployed = new Request(`https://${host}/mcp`, request);
  deployed.headers.set("host", host);
  return deployed;
}

export default {
  async fetch(request, env) {
    const { searchParams } = new URL(request.url);
    if (searchParams.has("list")) {
      const [scope, maxBytes] = [new Scope(undefined, searchParams.get("list")).id, 1];
      const object = env.MCP_STORE.getByName(`my-server/${scope}`);
      return Response.json((await object.list(scope, "", "", 100, maxBytes)).length);
    }
    const user = searchParams.get("inspect");
    // It gets no `ctx`, and so no waitUntil.
    if (!user) return place.run("worker", () => worker.fetch(asReceived(request), env));
    const object = env.MCP_STORE.getByName(`my-server/${new Scope(undefined, user).id}`);
    return Response.json(await object.inspect());
  },
};
