import { randomBytes } from "node:crypto";
import { get } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Transport } from "../core/answers.js";
import { withScratchFolder } from "../system/files.js";
import { interruption } from "../system/interrupt.js";
import { freePort } from "../system/port.js";
import { start } from "../system/process.js";
import { end, keepTail } from "./child.js";

/** A generated server, in any language: it is known by its command and its settings alone. */
export interface Runnable {
  cwd: string;
  /** The transport's name is added as the last argument. */
  command: string[];
  transports: readonly Transport[];
  auth: "token" | "oauth" | "login" | "none";
  /** What the throwaway token of `token` auth holds. */
  scopes?: string[];
  store: string;
  /** What its author still has to do before real users can sign in. */
  signInTodo?: string[];
}

export interface HttpServer {
  url: string;
  /** Complete once `ready` has resolved. */
  headers: Record<string, string>;
  /** Resolves once it answers, and rejects if it ends or takes too long. */
  ready(seconds: number): Promise<void>;
  stderr(): string;
}

/** Where a project runs without touching its real data, port or users. */
export interface Sandbox {
  folder: string;
  storeUrl: string;
  startHttp(storeUrl?: string): Promise<HttpServer>;
}

const isListening = (url: URL): Promise<boolean> =>
  new Promise((resolve) => {
    get(url, { agent: false, signal: AbortSignal.timeout(5000) }, (response) => {
      response.destroy();
      resolve(true);
    }).on("error", () => resolve(false));
  });

type Cleanups = (() => unknown)[];

async function credentials({ auth, scopes }: Runnable, url: string, cleanups: Cleanups) {
  if (auth === "none") return {};
  if (auth === "login") {
    const { signIn, startProvider } = await import("./throwaway-login.js");
    const provider = await startProvider();
    cleanups.push(provider.close);
    return { env: provider.env, signIn };
  }
  if (auth === "token") {
    const token = randomBytes(32).toString("base64url");
    const granted = scopes?.length ? { MCP_TOKEN_SCOPES: `mcp-gen=${scopes.join(" ")}` } : {};
    return { token, env: { MCP_AUTH_TOKENS: `mcp-gen:${token}`, ...granted } };
  }
  const { startIssuer } = await import("./issuer.js");
  const issuer = await startIssuer();
  cleanups.push(issuer.close);
  return { token: await issuer.token(url), env: { MCP_OAUTH_ISSUER: issuer.url } };
}

async function startHttp(
  project: Runnable,
  store: string,
  cleanups: Cleanups,
): Promise<HttpServer> {
  // PORT=0 will not do: the public URL, and with it a token's audience, must be known beforehand.
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/mcp`;
  const { token, env, signIn } = await credentials(project, url, cleanups);
  const [program = "", ...args] = project.command;
  const child = start(program, [...args, "http"], {
    cwd: project.cwd,
    buffer: false,
    stdin: "ignore",
    stdout: "ignore",
    // The real environment wins over the project's .env.
    env: {
      ...env,
      PORT: String(port),
      MCP_HOST: "127.0.0.1",
      MCP_PUBLIC_URL: url,
      MCP_AUTH: project.auth,
      MCP_STORE_URL: store,
      // No load balancer needs time to see it go.
      MCP_DRAIN_DELAY_SECONDS: "0",
    },
  });
  cleanups.push(() => end(child));
  let ending: string | undefined;
  void child.then((result) => (ending = result.code ?? result.signal ?? `code ${result.exitCode}`));
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  let signingIn: Promise<string> | undefined;
  return {
    url,
    headers,
    stderr: keepTail(child.stderr),
    async ready(seconds) {
      const deadline = Date.now() + seconds * 1000;
      while (!(await isListening(new URL("/healthz", url)))) {
        if (ending) throw new Error(`The server ended (${ending}) before it listened.`);
        if (Date.now() > deadline) throw new Error(`The server did not listen in ${seconds} s.`);
        await sleep(25);
      }
      if (signIn) headers.authorization = `Bearer ${await (signingIn ??= signIn(url))}`;
    },
  };
}

/** Runs `work`, and then leaves no process and no file behind. */
export function inSandbox<T>(
  project: Runnable,
  work: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  return withScratchFolder(async (folder) => {
    const cleanups: Cleanups = [];
    // A real file, so that SQLite's native driver is proven too.
    const storeUrl = project.store === "sqlite" ? `sqlite:${join(folder, "store.db")}` : "memory:";
    // A sign-in would leave records in a real store.
    const onRealStore: Runnable =
      project.auth === "login" ? { ...project, auth: "token" } : project;
    try {
      const result = await work({
        folder,
        storeUrl,
        startHttp: (store = storeUrl) =>
          startHttp(store === storeUrl ? project : onRealStore, store, cleanups),
      });
      interruption.throwIfAborted();
      return result;
    } finally {
      await Promise.all(cleanups.map((cleanup) => cleanup()));
    }
  });
}
