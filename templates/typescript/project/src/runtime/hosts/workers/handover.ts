// How the Worker tells an object who is calling. Only the Worker can reach an object, and it always
// sets this header itself, so no client can forge it.
import { callerOf } from "../../engine/client.js";
import type { HttpCaller } from "../../http/auth.js";

const HEADER = "mcp-handover";

export interface Handover {
  caller: HttpCaller;
  resourceMetadataUrl?: string;
}

export function withHandover(request: Request, handover: Handover): Request {
  const headers = new Headers(request.headers);
  headers.set(HEADER, Buffer.from(JSON.stringify(handover)).toString("base64url"));
  return new Request(request, { headers });
}

export function handoverOf(request: Request): Handover {
  const json = Buffer.from(request.headers.get(HEADER)!, "base64url").toString();
  const { caller, resourceMetadataUrl } = JSON.parse(json) as Handover;
  const secretHeaders = [HEADER, ...(caller.secretHeaders ?? [])];
  return { caller: { ...callerOf(caller.user, caller.auth), secretHeaders }, resourceMetadataUrl };
}
