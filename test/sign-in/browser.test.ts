// A generated project on two replicas, with the SDK's client, Chromium and a real provider.
import { once } from "node:events";
import { appendFileSync, writeFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";
import { StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import Provider from "oidc-provider";
import { chromium } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { launchHttp, newClient } from "../runtime/process.js";
import { scratch } from "../support/cli.js";
import { findProgram, lacks } from "../support/databases.js";
import { build, generate } from "../support/project.js";

const TOOL = `import { defineTool } from "../runtime/index.js";
export const provider = defineTool({
  name: "provider",
  description: "Shows the test what a tool is given.",
  effect: "read",
  run: async (_input, ctx) => ({ user: ctx.user, token: await ctx.providerToken() }),
});`;

async function listen(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, port: server.address().port, url: `http://127.0.0.1:${server.address().port}` };
}

async function startProvider(callback) {
  const { server, port } = await listen();
  // Another site than the server's, as a real provider is, so that SameSite applies.
  const url = `http://localhost:${port}`;
  const provider = new Provider(url, {
    clients: [
      {
        client_id: "the-app",
        client_secret: "the-secret",
        redirect_uris: [callback],
        grant_types: ["authorization_code", "refresh_token"],
      },
    ],
    claims: { email: ["email", "email_verified"] },
    cookies: { keys: ["for the test"] },
    findAccount: (_ctx, name) => ({
      accountId: name,
      claims: () => ({ sub: name, email: `${name}@corp.example`, email_verified: true }),
    }),
  });
  server.on("request", provider.callback());
  return url;
}

async function startBrowser() {
  const browser = await chromium.launch({
    executablePath: findProgram("chromium"),
    // The provider's pages ask for a web font.
    args: ["--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    env: { HOME: scratch(), PATH: process.env.PATH },
  });
  onTestFinished(() => browser.close());
  return browser;
}

it.skipIf(lacks("chromium"))(
  "signs a user in, whichever replica takes each step",
  async () => {
    const root = await generate(["--auth", "login"]);
    writeFileSync(join(root, "src/tools/provider.ts"), TOOL);
    appendFileSync(join(root, "src/tools/index.ts"), 'export * from "./provider.js";\n');
    const entry = await build(root);

    let replicas = [];
    let turn = 0;
    const balancer = await listen((request, response) => {
      if (request.url === "/favicon.ico") return response.end();
      const { method, headers, url: path } = request;
      const options = { host: "127.0.0.1", port: replicas[turn++ % 2].port, method, headers, path };
      const passOn = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      request.pipe(
        forward({ ...options, agent: false }, passOn).on("error", () => response.destroy()),
      );
    });
    const issuer = await startProvider(`${balancer.url}/login/callback`);
    const env = {
      MCP_PUBLIC_URL: `${balancer.url}/mcp`,
      MCP_STORE_URL: `sqlite:${join(scratch(), "store.db")}`,
      MCP_LOGIN_PROVIDER: issuer,
      MCP_LOGIN_CLIENT_ID: "the-app",
      MCP_LOGIN_CLIENT_SECRET: "the-secret",
      MCP_LOGIN_ALLOW: "ann@corp.example",
    };
    const startReplicas = async () =>
      (replicas = await Promise.all([0, 1].map(() => launchHttp(entry, env))));
    const [browser] = await Promise.all([startBrowser(), startReplicas()]);

    const saved = {};
    const app = await listen((request, response) =>
      response
        .setHeader("content-type", "text/html")
        .end(request.url === "/frame" ? `<iframe src="${saved.url}"></iframe>` : "Done"),
    );
    const name = "Notes <b>Desktop</b>";
    const authProvider = {
      redirectUrl: `${app.url}/callback`,
      clientMetadata: { client_name: name, redirect_uris: ["http://127.0.0.1/callback"] },
      redirectToAuthorization: (url) => void (saved.url = url.href),
    };
    for (const part of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
      authProvider[`save${part}`] = (value) => void (saved[part] = value);
      authProvider[part[0].toLowerCase() + part.slice(1)] = () => saved[part];
    }
    const transport = () =>
      new StreamableHTTPClientTransport(new URL(env.MCP_PUBLIC_URL), { authProvider });
    const first = transport();
    await expect(newClient("modern").connect(first)).rejects.toThrow(UnauthorizedError);

    const backgrounds = new Set();
    async function signIn(user, colorScheme) {
      const page = await browser.newPage({ colorScheme });
      await page.goto(`${app.url}/frame`);
      expect(page.frames()[1].url()).toContain("chrome-error:");
      await page.goto(saved.url);
      expect(await page.textContent("h1")).toBe(`Let ${name} use my-server?`);
      backgrounds.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"));
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${colorScheme}.png`) });
      await page.click("text=Continue with");
      await page.fill("[name=login]", user);
      await page.fill("[name=password]", "any");
      await page.click("[type=submit]");
      await page.click("button:has-text('Continue')");
      await page.waitForURL(/\/callback\?/);
      return page;
    }
    expect(await (await signIn("eve", "dark")).textContent("main")).toMatch(
      /not allowed.*eve@corp/s,
    );
    await first.finishAuth(new URL((await signIn("ann", "light")).url()).searchParams);
    expect(backgrounds.size).toBe(2);

    async function call(era) {
      const client = newClient(era);
      await client.connect(transport());
      return JSON.parse((await client.callTool({ name: "provider" })).content[0].text);
    }
    const { user, token } = await call("modern");
    expect(user).toBe(`${issuer}#ann`);
    const userinfo = await fetch(`${issuer}/me`, { headers: { authorization: `Bearer ${token}` } });
    expect((await userinfo.json()).sub).toBe("ann");
    const { access_token, refresh_token } = saved.Tokens;
    for (const secret of [token, access_token, refresh_token])
      expect(replicas.map(({ stderr }) => stderr).join()).not.toContain(secret);

    // After a restart, a client whose access token is no good refreshes it, and needs no browser.
    for (const { child } of replicas) child.kill("SIGKILL");
    await startReplicas();
    saved.Tokens.access_token = "expired";
    expect(await call("legacy")).toEqual({ user, token });
    expect(saved.Tokens.refresh_token).not.toBe(refresh_token);
  },
  180_000,
);
