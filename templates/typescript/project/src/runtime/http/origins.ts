import {
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  originValidationResponse,
} from "@modelcontextprotocol/server";
import { toResponse, type Reply } from "./replies.js";

/** Keeps out web pages that the user merely visits, also when DNS rebinding makes them look local. */
export class Origins {
  readonly #hostnames: string[];

  constructor(
    private readonly publicUrl: URL,
    private readonly listed: string[],
  ) {
    this.#hostnames = [publicUrl.hostname, ...localhostAllowedHostnames()];
  }

  refusal(request: Request): Response | undefined {
    if (request.headers.get("host") !== this.publicUrl.host) {
      const refused = hostHeaderValidationResponse(request, this.#hostnames);
      if (refused) return refused;
    }
    return this.#listedOrigin(request)
      ? undefined
      : originValidationResponse(request, this.#hostnames);
  }

  preflight(request: Request): Response | undefined {
    if (request.method !== "OPTIONS" || !this.#listedOrigin(request)) return undefined;
    const headers = {
      "access-control-allow-methods": "GET, POST",
      "access-control-allow-headers": request.headers.get("access-control-request-headers") ?? "",
      "access-control-max-age": "600",
    };
    return new Response(null, { status: 204, headers });
  }

  withCors(request: Request, reply: Reply): Reply {
    const origin = this.#listedOrigin(request);
    if (!origin) return reply;
    const response = toResponse(reply);
    response.headers.set("access-control-allow-origin", origin);
    response.headers.set("access-control-expose-headers", "www-authenticate, retry-after");
    response.headers.append("vary", "origin");
    return response;
  }

  #listedOrigin(request: Request): string | undefined {
    return this.listed.find((origin) => origin === request.headers.get("origin"));
  }
}
