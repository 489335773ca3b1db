// A server may live under a prefix: behind a proxy, or as a handler in another app. Some of those
// pass a request on with the prefix and some without it, so both must work.

/** A path without the prefix that MCP_PUBLIC_URL shows: /api for https://example.com/api/mcp. */
export function withoutPrefix(path: string, publicUrl: URL): string {
  const prefix = publicUrl.pathname.replace(/\/mcp$/, "");
  return prefix && path.startsWith(`${prefix}/`) ? path.slice(prefix.length) : path;
}

/** For a mounted handler, whose own three paths also work under a prefix that nobody has named. */
export function pathBelowMount(path: string, publicUrl: URL): string {
  if (path.startsWith("/.well-known/")) return path;
  return /\/(mcp|healthz|readyz)$/.exec(path)?.[0] ?? withoutPrefix(path, publicUrl);
}
