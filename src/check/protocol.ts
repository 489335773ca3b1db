import { manifest } from "../system/own-package.js";
import { Halt } from "./findings.js";
import { asList, asObject, type JsonObject } from "../core/json.js";
import { quote } from "./text.js";
import type { Era } from "./tool-list.js";
import { type Reply, versionKey } from "./wire/wire.js";

/** Sends a request in the era of its conversation. */
export type Ask = (method: string, params?: JsonObject, seconds?: number) => Promise<Reply>;

export const modernVersion = "2026-07-28";

const clientInfo = { name: "mcp-gen-check", version: manifest.version };

/** Some servers list a tool only to a client that can serve it, so we claim all. */
const capabilities = {
  roots: { listChanged: true },
  sampling: { context: {}, tools: {} },
  elicitation: { form: {}, url: {} },
  extensions: {
    "io.modelcontextprotocol/tasks": {},
    "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] },
  },
};

const legacyCapabilities = {
  ...capabilities,
  tasks: {
    list: {},
    cancel: {},
    requests: { sampling: { createMessage: {} }, elicitation: { create: {} } },
  },
};

const capabilitiesKey = "io.modelcontextprotocol/clientCapabilities";

/** For a call: without the Tasks extension, a tool gives its result and not a task to poll. */
export const withoutExtensions = { [capabilitiesKey]: { ...capabilities, extensions: {} } };

export const modernMeta = {
  [versionKey]: modernVersion,
  "io.modelcontextprotocol/clientInfo": clientInfo,
  [capabilitiesKey]: capabilities,
};

/** Each era's first request. */
export const openings = {
  modern: ["server/discover", { _meta: modernMeta }],
  legacy: [
    "initialize",
    { protocolVersion: "2025-11-25", capabilities: legacyCapabilities, clientInfo },
  ],
} satisfies Record<Era, [string, JsonObject]>;

export function opens(era: Era, { result }: Reply): boolean {
  const { supportedVersions, protocolVersion } = asObject(result);
  if (era === "modern") return asList(supportedVersions).includes(modernVersion);
  return /^"[\w.-]+"$/.test(quote(protocolVersion));
}

/** A server that stays silent on one request is not one that does not answer at all. */
export const orSilence = (asked: Promise<Reply>): Promise<Reply> =>
  asked.catch((error: unknown) => {
    const isSilence = error instanceof Halt && error.observation.id === "no-answer";
    if (!isSilence) throw error;
    return { other: "no answer in time" };
  });
