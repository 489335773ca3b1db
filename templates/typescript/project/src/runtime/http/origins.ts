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

/** Keeps out web pages that the user merely visits, also when DNS rebinding makes them look local. */
export function originCheck(
  publicUrl: URL,
  { MCP_ALLOWED_HOSTS, MCP_ALLOWED_ORIGINS }: HttpSettings,
): (headers: Headers) => Disallowed | undefined {
  const own = [publicUrl.hostname, ...localhostAllowedHostnames()];
  const hosts = [...own, ...MCP_ALLOWED_HOSTS];
  return (headers) => {
    const host = headers.get("host") ?? "";
    if (host !== publicUrl.host && !validateHostHeader(host, hosts).ok) {
      return { header: "Host", value: host, setting: "MCP_ALLOWED_HOSTS" };
    }
    const origin = headers.get("origin");
    if (!origin || MCP_ALLOWED_ORIGINS.includes(origin) || validateOriginHeader(origin, own).ok) {
      return undefined;
    }
    return { header: "Origin", value: origin, setting: "MCP_ALLOWED_ORIGINS" };
  };
}
