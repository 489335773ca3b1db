import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { getPath } from "hono/utils/url";
import { ToolError } from "../api/errors.js";
import type { Engine } from "../engine/engine.js";
import { clip, stackOf } from "../engine/text.js";
import { StoreUnavailable } from "../store/store.js";
import { withoutPrefix } from "./mount.js";
import type { ServerParts } from "./server-definition.js";

/** Answers a request, or gives it back, its body unread, if none of the author's routes is for it. */
export type OwnRoutes = (request: Request) => Promise<Response | Request>;

interface Lookup {
  path: string;
  unmatched?: Request;
}

/** The `routes` of src/server.ts, in an app of their own: its middleware never sees our requests. */
export async function ownRoutes(
  { server, settings, log }: Engine,
  parts: ServerParts,
  isRuntimePath: (path: string) => boolean,
  publicUrl: URL,
  isMounted?: boolean,
): Promise<OwnRoutes> {
  const maxSize = settings.MCP_MAX_BODY_BYTES;
  const app = new Hono<{ Bindings: Lookup }>({
    getPath: (request, options) => options?.env?.path ?? getPath(request),
  });
  // Hono gives onError only an Error, and some libraries throw plain objects.
  app.use((_, next) =>
    next().catch((thrown: unknown) => {
      throw thrown instanceof Error ? thrown : new Error(stackOf(thrown));
    }),
  );
  app.use(
    bodyLimit({
      maxSize,
      onError: (c) => c.json({ error: `The request is larger than ${maxSize} bytes.` }, 413),
    }),
  );
  // A body that is no JSON is the sender's mistake. After a 500, a webhook would be sent again.
  app.use((c, next) => {
    const json = c.req.json.bind(c.req);
    c.req.json = <Body>() =>
      json<Body>().catch((error: unknown) => {
        throw error instanceof SyntaxError ? new ToolError("The body is not valid JSON.") : error;
      });
    return next();
  });
  app.notFound((c) => {
    // A route may call c.notFound() itself, and then it has answered.
    if (c.req.matchedRoutes.every(({ method }) => method === "ALL")) c.env.unmatched = c.req.raw;
    return c.json({ error: "Not found." }, 404);
  });
  app.onError((error, c) => {
    if (error instanceof HTTPException) return error.getResponse();
    if (error instanceof ToolError) return c.json({ error: error.message }, 400);
    const id = crypto.randomUUID();
    const route = `${c.req.method} ${clip(c.req.routePath)}`;
    log.error({ route, error_id: id, error: stackOf(error) }, "route failed");
    const status = error instanceof StoreUnavailable ? 503 : 500;
    return c.json({ error: `Internal error ${id}. The server's log has the details.` }, status);
  });
  await server.routes?.(app as Hono<any>, parts);

  for (const { path } of app.routes.filter((route) => isRuntimePath(route.path))) {
    log.warn({ path }, "This route of src/server.ts is never used: the path is the server's own.");
  }
  return async (request) => {
    const routesFor = (path: string): { method: string; path: string }[] =>
      app.router.match(request.method, path)[0].map(([[, route]]) => route);
    const whole = getPath(request);
    const hasRoute = routesFor(whole).some(
      ({ method, path }) => method !== "ALL" || !path.endsWith("*"),
    );
    const lookup: Lookup = { path: hasRoute ? whole : withoutPrefix(whole, publicUrl) };
    // A mounted server does not know its own path, so a route for "/*" must not take its MCP requests.
    const mayBeMcp = isMounted && request.method === "POST";
    if (mayBeMcp && routesFor(lookup.path).every(({ path }) => path === "/*")) return request;
    const response = await app.fetch(request, lookup);
    return lookup.unmatched && response.status === 404 ? lookup.unmatched : response;
  };
}
