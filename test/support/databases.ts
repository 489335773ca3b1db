// Real Redis and PostgreSQL servers for tests and benchmarks: on loopback, a free port and a
// temporary folder. REDIS_SERVER names another binary, such as valkey-server.
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { freePort } from "../../src/system/port.js";

export type Service = "redis" | "postgres" | "nginx" | "chromium";
export type StoreKind = "memory" | "sqlite" | "redis" | "postgres";

export interface Database {
  /** For MCP_STORE_URL. */
  url: string;
  /** Ends the server with no chance to save anything. */
  crash(): Promise<void>;
  /** Starts it again, on the same port and data. */
  start(): Promise<void>;
  /** Ends it and deletes its data. */
  stop(): Promise<void>;
}

export const PASSWORD = "s3cret-pa55word";

const PACKAGES = {
  redis: "redis-server",
  postgres: "postgresql",
  nginx: "nginx",
  chromium: "chromium",
};

export function findProgram(service: Service): string | undefined {
  if (service === "redis" && process.env.REDIS_SERVER) return process.env.REDIS_SERVER;
  const names = {
    redis: ["redis-server", "valkey-server"],
    postgres: ["initdb"],
    nginx: ["nginx"],
    chromium: ["chromium"],
  };
  // Debian keeps PostgreSQL's programs off the PATH, and nginx off that of ordinary users.
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort().reverse() : [];
  const folders = [
    ...(process.env.PATH ?? "").split(delimiter),
    ...versions.map((version) => join(debian, version, "bin")),
    "/usr/sbin",
  ];
  return names[service].flatMap((name) => folders.map((dir) => join(dir, name))).find(existsSync);
}

/** For `describe.skipIf`. Says how to get what is missing, and throws under REQUIRE_SERVICES=1. */
export function lacks(service: Service | StoreKind): boolean {
  if (service === "memory" || service === "sqlite" || findProgram(service)) return false;
  const name = PACKAGES[service];
  const message = `${name} is not installed. Get it with "apt-get install ${name}", or from Homebrew or conda-forge.`;
  if (process.env.REQUIRE_SERVICES === "1") throw new Error(`${message} (REQUIRE_SERVICES=1)`);
  process.stderr.write(`Skipping some tests: ${message}\n`);
  return true;
}

/** `settings` are further arguments for the server. The memory and SQLite stores have none. */
export async function startDatabase(kind: StoreKind, settings: string[] = []): Promise<Database> {
  const dir = mkdtempSync(join(tmpdir(), `mcp-${kind}-`));
  const port = await freePort();
  const server =
    kind === "redis" ? redis(dir, port) : kind === "postgres" ? postgres(dir, port) : undefined;
  let child: ChildProcess | undefined;
  const kill = (): void => void child?.kill(server?.crashSignal);

  async function start(): Promise<void> {
    if (!server) return;
    const started = spawn(server.program, [...server.args, ...settings], {
      cwd: dir,
      ...server.as,
    });
    child = started;
    let output = "";
    await new Promise<void>((ready, failed) => {
      const read = (chunk: Buffer): void => {
        output = (output + chunk).slice(-4000);
        if (/ready to accept connections/i.test(output)) ready();
      };
      started.stdout.on("data", read);
      started.stderr.on("data", read);
      started.on("error", failed);
      started.on("close", () => failed(new Error(`${kind} did not start:\n${output}`)));
    });
  }

  async function crash(): Promise<void> {
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    kill();
    await once(child, "exit");
  }

  process.on("exit", kill);
  await start();
  return {
    url: server?.url ?? (kind === "sqlite" ? `sqlite:${join(dir, "store.sqlite")}` : "memory:"),
    start,
    crash,
    async stop() {
      await crash();
      process.off("exit", kill);
      rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

interface Server {
  url: string;
  program: string;
  args: string[];
  crashSignal: NodeJS.Signals;
  as?: { uid: number; gid: number };
}

function redis(dir: string, port: number): Server {
  const args = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", dir, "--save", ""];
  args.push("--requirepass", PASSWORD, "--appendonly", "yes", "--appendfsync", "always");
  const url = `redis://:${PASSWORD}@127.0.0.1:${port}`;
  return { url, program: findProgram("redis")!, args, crashSignal: "SIGKILL" };
}

function postgres(dir: string, port: number): Server {
  // PostgreSQL refuses to run as root.
  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"]));
  const as = process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
  if (as) chownSync(dir, as.uid, as.gid);
  writeFileSync(join(dir, "password"), PASSWORD, { mode: 0o644 });
  const initdb = findProgram("postgres")!;
  const flags = "-D data -U mcp --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync";
  execFileSync(initdb, flags.split(" "), { cwd: dir, stdio: "pipe", ...as });
  return {
    url: `postgres://mcp:${PASSWORD}@127.0.0.1:${port}/postgres`,
    program: join(dirname(initdb), "postgres"),
    args: ["-D", "data", "-h", "127.0.0.1", "-p", `${port}`, "-k", ""],
    // Every process quits at once, with no checkpoint, and the next start recovers from the log.
    crashSignal: "SIGQUIT",
    as,
  };
}
