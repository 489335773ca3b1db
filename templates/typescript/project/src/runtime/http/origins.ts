import {
  localhostAllowedHostnames,
  validateHostHeader,
  validateOriginHeader,
} from "@modelcontextprotocol/server";
import type { HttpSettings } from "./settings.js";

export interface Disallowed {
  header: "Host" | "Origin";
  value: string;
  /** The setting that would allow it. */
  setting: keyof HttpSettings;
}

/** DNS rebinding needs a name, so a bare address cannot come from it. */
const IP_ADDRESS = /^(\d+(\.\d+){3}|\[[\da-f:.]+\])(:\d+)?$/i;

/** Keeps out web pages that the user merely visits, also when DNS rebinding makes them look local. */
export function originCheck(
  publicUrl: URL,
  { MCP_ALLOWED_HOSTS, MCP_ALLOWED_ORIGINS }: HttpSettings,
): (request: Request, allowsAddress?: boolean) => Disallowed | undefined {
  const own = [publicUrl.hostname, ...localhostAllowedHostnames()];
  const hosts = [...own, ...MCP_ALLOWED_HOSTS];
  return ({ headers, url }, allowsAddress) => {
    // HTTP/2 has no Host header, and nor has a Request that a framework made.
    const host = headers.get("host") ?? new URL(url).host;
    const isAllowed =
      host === publicUrl.host ||
      validateHostHeader(host, hosts).ok ||
      (allowsAddress && IP_ADDRESS.test(host));
    if (!isAllowed) {
      return { header: "Host", value: host, setting: "MCP_ALLOWED_HOSTS" };
    }
    const origin = headers.get("origin");
    if (!origin || MCP_ALLOWED_ORIGINS.includes(origin) || validateOriginHeader(origin, own).ok) {
      return undefined;
    }
    return { header: "Origin", value: origin, setting: "MCP_ALLOWED_ORIGINS" };
  };
}
