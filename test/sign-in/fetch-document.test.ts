// Names are resolved by a fake, and the only socket is that of a mock on loopback.
import { lookup } from "node:dns";
import { once } from "node:events";
import { createServer, get as plainGet } from "node:http";
import { get } from "node:https";
import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import {
  fetchDocument,
  isPublicAddress,
} from "../../templates/typescript/project/src/runtime/login/clients/fetch-document.js";

vi.mock("node:dns", () => ({ lookup: vi.fn() }));
vi.mock("node:https", () => ({ get: vi.fn() }));
beforeEach(() => void vi.resetAllMocks());

const resolveTo = (...addresses) =>
  lookup.mockImplementation((_name, _options, done) =>
    setImmediate(
      done,
      null,
      addresses.map((address) => ({ address, family: 4 })),
    ),
  );

async function mock(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

it("tells public addresses from all others", () => {
  const others = `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.255.255 192.168.0.1
    198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::ffff:a00:1 64:ff9b::a00:1
    2002:a00:1:: 2001::1 fc00::1 fd12::1 fe80::1 ff02::1 nonsense`.split(/\s+/);
  expect(others.filter(isPublicAddress)).toEqual([]);
  expect(["172.32.0.1", "100.128.0.1", "2600::1"].every(isPublicAddress)).toBe(true);
});

it("does not connect to loopback, by name or by any spelling of its address", async () => {
  const handle = vi.fn((_request, response) => response.end("{}"));
  const port = await mock(handle);
  get.mockImplementation((url, options) => plainGet(url.href.replace("https", "http"), options));
  resolveTo("127.0.0.1");
  await expect(fetchDocument(new URL(`https://app.test:${port}/c`))).rejects.toThrow("not public");
  for (const host of ["127.0.0.1", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]"])
    await expect(fetchDocument(new URL(`https://${host}:${port}/c`))).rejects.toThrow("not a name");
  expect(handle).not.toHaveBeenCalled();
});

it("hands the socket the addresses that it checked, if all are public", async () => {
  get.mockImplementation(() => {
    throw new Error("no socket");
  });
  await expect(fetchDocument(new URL("https://app.test/c"))).rejects.toThrow("no socket");
  const ask = (options) =>
    new Promise((resolve) =>
      get.mock.calls[0][1].lookup("app.test", options, (...all) => resolve(all)),
    );
  resolveTo("172.32.0.1");
  expect(await ask({})).toEqual([null, "172.32.0.1", 4]);
  expect(await ask({ all: true })).toEqual([null, [{ address: "172.32.0.1", family: 4 }]]);
  resolveTo("172.32.0.1", "127.0.0.1");
  expect((await ask({ all: true }))[0].message).toContain("not public");
});

it("takes only a small 200", async () => {
  const port = await mock(({ url }, response) => {
    if (url === "/moved") response.writeHead(302, { location: "/good" }).end();
    else if (url === "/large") response.write("x".repeat(20_000));
    else response.writeHead(200, { "cache-control": "max-age=9" }).end("\ufeff{}");
  });
  get.mockImplementation((url, options) =>
    plainGet(`http://127.0.0.1:${port}${url.pathname}`, options),
  );
  const fetchPath = (path) => fetchDocument(new URL(path, "https://app.test"));
  expect(await fetchPath("/good")).toEqual({ text: "{}", cacheControl: "max-age=9" });
  await expect(fetchPath("/moved")).rejects.toThrow("HTTP 302");
  await expect(fetchPath("/large")).rejects.toThrow("larger than");
});
