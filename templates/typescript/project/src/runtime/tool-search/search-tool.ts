import { z } from "zod";
import type { ToolDefinition } from "../api/tool.js";
import type { Tool } from "../engine/catalogue/tools.js";
import { requestOf } from "../engine/context.js";
import { visibleOf } from "../engine/items.js";
import { CALL_READ, CALL_WRITE, callerOf, canBeFound, SEARCH } from "./names.js";
import type { Ranking } from "./ranking.js";

const DEFAULT_LIMIT = 5;
/** The best match comes whole, however large its schema, since it cannot be called without it. */
const MAX_CHARS = 2_000_000;

const input = z.object({
  query: z.string().min(1).max(500).describe("What you want to do, or a tool's exact name"),
  limit: z.int().min(1).max(20).default(DEFAULT_LIMIT).describe("How many tools to return"),
});

export function searchTool(): ToolDefinition {
  // The library loads and the index is built at the first search, to keep start-up short.
  let ranking: Promise<Ranking> | undefined;

  const definition: ToolDefinition<typeof input> = {
    name: SEARCH,
    description: `Find this server's tools, most of which are not listed. Say what you want to do in a few words, such as "update an order". Gives the best matches with their input schemas. Call one with ${CALL_READ} or ${CALL_WRITE}, as its call_with says. If none fits, search again in other words.`,
    effect: "read",
    input,
    maxResultChars: MAX_CHARS,
    async run({ query, limit }, ctx) {
      const request = requestOf(ctx);
      const { tools, settings } = request.engine;
      ranking ??= import("./ranking.js").then(({ rankingOf }) =>
        rankingOf([...tools.values()].filter(canBeFound)),
      );

      const named = tools.get(query.trim());
      let found = await visibleOf(request, "tool", named && canBeFound(named) ? [named] : []);
      // A name of one word, such as `search`, may just be a word of the request.
      if (found.length === 0 || !query.includes("_")) {
        found = [
          ...new Set([...found, ...(await visibleOf(request, "tool", (await ranking)(query)))]),
        ];
      }
      if (found.length === 0) return { tools: [], note: "No tool matches. Try other words." };
      return { tools: described(found.slice(0, limit), settings.MCP_MAX_RESULT_CHARS) };
    },
  };
  return definition as ToolDefinition;
}

/** Each tool with its schema, until there is no room for more. */
function described(tools: Tool[], maxChars: number): object[] {
  // The last tenth is for the tools that come without their schemas.
  let room = 0.9 * maxChars;
  return tools.map((tool, rank) => {
    const { name, description, inputSchema } = tool.listing;
    const whole = { name, description, call_with: callerOf(tool), inputSchema };
    const size = JSON.stringify(whole).length;
    if (size <= room || rank === 0) {
      room -= size;
      return whole;
    }
    const note = "Its schema is too large to show here. Search for its name to get it.";
    return { name, description: description.split("\n")[0]!.slice(0, 100), note };
  });
}
