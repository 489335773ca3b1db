// Fetches a URL that a stranger chose, without reaching a private address. This is the only file of
// login that needs Node: on another host, replace it with one that exports `fetchDocument`.
import { lookup } from "node:dns";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { get } from "node:https";
import { BlockList, isIP, type LookupFunction } from "node:net";

const TIMEOUT_MS = 5000;
const MAX_BYTES = 16_384;

function blockOf(subnets: string): BlockList {
  const list = new BlockList();
  for (const [, network = "", bits] of subnets.matchAll(/(\S+)\/(\d+)/g)) {
    list.addSubnet(network, Number(bits), isIP(network) === 4 ? "ipv4" : "ipv6");
  }
  return list;
}

/** IANA's special-purpose ranges, multicast, and the address of Azure's host agent. */
const SPECIAL = blockOf(`
  0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12
  192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24
  203.0.113.0/24 224.0.0.0/3 2001::/23 2001:db8::/32 2002::/16 3fff::/20
`);
/** The rest of IPv6 is local or reserved, or stands for an IPv4 address. */
const GLOBAL_IPV6 = blockOf("2000::/3");

export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 4) return !SPECIAL.check(address, "ipv4");
  return GLOBAL_IPV6.check(address, "ipv6") && !SPECIAL.check(address, "ipv6");
}

/** The socket connects to the very addresses that were checked, so DNS rebinding gains nothing. */
const lookUpPublic: LookupFunction = (hostname, options, done) =>
  lookup(hostname, { ...options, all: true }, (error, found) => {
    if (error) return done(error, []);
    if (!found.every(({ address }) => isPublicAddress(address))) {
      return done(new Error(`${hostname} has an address that is not public.`), []);
    }
    return options.all ? done(null, found) : done(null, found[0]!.address, found[0]!.family);
  });

/** It follows no redirect, and throws unless the answer is a small 200. */
export async function fetchDocument(url: URL): Promise<{ text: string; cacheControl?: string }> {
  // Node connects to a bare address without a look-up, which would skip the check.
  if (isIP(url.hostname.replace(/^\[|\]$/g, ""))) throw new Error("Its host is not a name.");
  const request = get(url, {
    agent: false,
    lookup: lookUpPublic,
    signal: AbortSignal.timeout(TIMEOUT_MS),
    headers: { accept: "application/json", "user-agent": "mcp-server" },
  });
  // An error after the headers also ends the loop below, and must not go unhandled here.
  request.on("error", () => {});
  try {
    const [response] = (await once(request, "response")) as [IncomingMessage];
    if (response.statusCode !== 200) throw new Error(`It answered HTTP ${response.statusCode}.`);
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new Error(`It is larger than ${MAX_BYTES} bytes.`);
      chunks.push(chunk);
    }
    const text = new TextDecoder().decode(Buffer.concat(chunks));
    return { text, cacheControl: response.headers["cache-control"] };
  } finally {
    request.destroy();
  }
}
