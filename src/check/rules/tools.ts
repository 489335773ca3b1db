import { maxToolNameLength, reservedServerNames } from "../../core/names.js";
import type { Observation } from "../findings.js";
import { asObject } from "../../core/json.js";
import { clip, count, printable, quote } from "../text.js";
import type { Tool } from "../tool-list.js";
import { checkSchemas } from "./schemas.js";

export interface ServerName {
  name: string;
  /** Whether clients know it by this name. A server's own name for itself is only a guess at that. */
  registered: boolean;
}

export interface Cost {
  tokens: number;
  /** Largest first. */
  tools: { name: string; tokens: number }[];
}

const hints = ["readOnlyHint", "destructiveHint", "idempotentHint"];
const keyArgument =
  /idempoten|dedup|^(client|request)[_-]?(request[_-]?)?(token|key)$|^(client[_-]?)?request[_-]?id$/i;
const maxListTokens = 25_000;

/** An estimate, at four bytes a token, of the parts that clients give to the model. */
export function listCost(tools: readonly Tool[]): Cost {
  const costs = tools.map(({ name, description, inputSchema }) => ({
    name: printable(clip(name, 70)),
    tokens: Math.ceil(Buffer.byteLength(JSON.stringify({ name, description, inputSchema })) / 4),
  }));
  const tokens = costs.reduce((sum, cost) => sum + cost.tokens, 0);
  return { tokens, tools: costs.sort((a, b) => b.tokens - a.tokens) };
}

export function* checkLength(what: string, text: unknown): Generator<Observation> {
  if (typeof text === "string" && text.length > 2048) {
    yield { id: "description-length", seen: `${what}: ${count(text.length, "character")}` };
  }
}

function* checkName(name: string, server: ServerName): Generator<Observation> {
  if (!/^[\w-]+$/.test(name)) {
    yield { id: "tool-name", seen: `${quote(name)} has characters that clients refuse` };
  } else if (/[A-Z]/.test(name)) {
    yield {
      id: "tool-name",
      level: "warning",
      clients: ["VS Code"],
      seen: `${quote(name)} has capitals, which VS Code warns about`,
    };
  } else if (!/^[a-z]\w*$/.test(name)) {
    yield {
      id: "tool-name",
      level: "info",
      clients: [],
      seen: `${quote(name)} is not snake_case, though no client is known to refuse it`,
    };
  }
  if (name.length > maxToolNameLength(server.name)) {
    const certain = server.registered || name.length >= maxToolNameLength("");
    const seen = `${quote(server.name)} and ${quote(name)}: ${server.name.length + name.length} characters`;
    yield { id: "tool-name-length", seen, level: certain ? "error" : "warning" };
  }
}

function* checkDesign({
  name,
  description,
  annotations,
  inputSchema,
}: Tool): Generator<Observation> {
  const seen = clip(name, 70);
  if (typeof description !== "string" || !description.trim()) yield { id: "no-description", seen };
  yield* checkLength(seen, description);
  const says = asObject(annotations);
  const takesKey = Object.keys(asObject(asObject(inputSchema).properties)).some((key) =>
    keyArgument.test(key),
  );
  const isSilent = !hints.some((hint) => typeof says[hint] === "boolean");
  if (isSilent) yield { id: "no-annotations", seen };
  // By the protocol's defaults, a tool without hints is a write that is not idempotent.
  if (!says.readOnlyHint && !says.idempotentHint && !takesKey) {
    yield { id: "unsafe-retry", seen: isSilent ? `${seen}, which has no annotations` : seen };
  }
}

export function* observeTools(tools: readonly Tool[], server: ServerName): Generator<Observation> {
  if (
    server.name &&
    (!/^[a-z][a-z0-9-]*$/.test(server.name) || reservedServerNames.includes(server.name))
  ) {
    yield {
      id: "server-name",
      seen: quote(server.name),
      level: server.registered ? "warning" : "info",
    };
  }
  if (tools.length > 40) {
    yield {
      id: "tool-count",
      seen: count(tools.length, "tool"),
      level: tools.length > 128 ? "warning" : "info",
    };
  }
  const { tokens } = listCost(tools);
  if (tokens > maxListTokens) yield { id: "list-size", seen: `about ${count(tokens, "token")}` };
  const names = new Set<string>();
  for (const tool of tools) {
    if (names.has(tool.name)) yield { id: "tool-name-duplicate", seen: quote(tool.name) };
    names.add(tool.name);
    yield* checkName(tool.name, server);
    yield* checkSchemas(tool);
    yield* checkDesign(tool);
  }
}
