// Fetches a URL that a stranger chose. A deployed Worker reaches no private address, and the flag
// global_fetch_strictly_public in wrangler.jsonc keeps it from going around your own zone's guards.
const TIMEOUT_MS = 5000;
const MAX_BYTES = 16_384;

/** A bare address, or a name that only this machine or its network knows. */
const NOT_A_PUBLIC_NAME = /^[\d.]+$|^\[|^[^.]*\.?$|\.(localhost|local|internal)\.?$/;

/** It follows no redirect, and throws unless the answer is a small 200. */
export async function fetchDocument(url: URL): Promise<{ text: string; cacheControl?: string }> {
  if (NOT_A_PUBLIC_NAME.test(url.hostname)) throw new Error("Its host is not a public name.");
  const response = await fetch(url, {
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
    headers: { accept: "application/json", "user-agent": "mcp-server" },
  });
  if (response.status !== 200) {
    await response.body?.cancel();
    throw new Error(`It answered HTTP ${response.status}.`);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Error(`It is larger than ${MAX_BYTES} bytes.`);
    chunks.push(chunk);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  return { text, cacheControl: response.headers.get("cache-control") ?? undefined };
}
