import { z } from "zod";
import { StartupError } from "../../api/errors.js";
import type { ServerDefinition } from "../../api/server.js";

const aFunction = z.custom((value) => typeof value === "function", "must be a function");

// Strict, because a misspelt `visible` or `middleware` would leave the server without its guard.
const serverShape = z
  .strictObject({
    title: z.string(),
    icons: z.array(z.looseObject({ src: z.string() })),
    websiteUrl: z.url(),
    instructions: z.string(),
    defaults: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).optional()),
    middleware: z.array(aFunction),
    visible: aFunction,
    routes: aFunction,
    authenticate: aFunction,
  })
  .partial();

/** Stops start-up if src/server.ts is wrong. */
export function checkServer(server: ServerDefinition): void {
  const issue = serverShape.safeParse(server).error?.issues[0];
  if (!issue) return;
  const place = issue.path.length > 0 ? `${issue.path.join(".")}: ` : "";
  throw new StartupError(`Correct defineServer() in src/server.ts: ${place}${issue.message}`);
}

/** Its `defaults`, as text, like the settings of the environment. */
export function defaultsOf(server: ServerDefinition): Record<string, string> {
  checkServer(server);
  const given = Object.entries(server.defaults ?? {}).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, String(value)]));
}
