import { LoginError } from "./errors.js";

/** Undefined if it is absent or empty. OAuth forbids giving one twice. */
export function optional(parameters: URLSearchParams, name: string): string | undefined {
  const [value, second] = parameters.getAll(name);
  if (second !== undefined) throw new LoginError("invalid_request", `${name} is given twice.`);
  return value || undefined;
}

export function required(parameters: URLSearchParams, name: string): string {
  const value = optional(parameters, name);
  if (!value) throw new LoginError("invalid_request", `${name} is missing.`);
  return value;
}

/** RFC 8707. Older clients name no resource, and get a token for this server like the others. */
export function checkResource(parameters: URLSearchParams, resource: string): void {
  const isOurs = (url: string): boolean => URL.parse(url)?.href.replace(/\/$/, "") === resource;
  if (parameters.getAll("resource").filter(Boolean).every(isOurs)) return;
  throw new LoginError("invalid_target", `Tokens are issued only for the resource ${resource}.`);
}

export async function formOf(request: Request): Promise<URLSearchParams> {
  if (/^application\/x-www-form-urlencoded\b/i.test(request.headers.get("content-type") ?? "")) {
    return new URLSearchParams(await request.text());
  }
  throw new LoginError("invalid_request", "Send the body as application/x-www-form-urlencoded.");
}
