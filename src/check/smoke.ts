import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Transport } from "../core/answers.js";
import { messageOf } from "../core/errors.js";
import { inspectorVersion } from "../core/inspector.js";
import { commandLine, shellWord } from "../core/text.js";
import { type Inspector, startInspector } from "./inspector.js";
import { type HttpServer, inSandbox, type Runnable } from "./sandbox.js";
import { excerpt, printable } from "./text.js";
import { differences, type Era, type Tool, type ToolCall } from "./tool-list.js";

export interface SmokeOptions extends Runnable {
  inspector: Promise<string> | string;
  /** The project's real store. It is opened once and given no record. */
  storeUrl?: string;
  call?: ToolCall;
  /** More settings for a stdio server. They may be secret, so no report shows them. */
  env?: Record<string, string>;
  /** How a new shell starts mcp-gen. */
  mcpGen?: string;
}

export interface SmokeCell {
  transport: Transport;
  era: Era;
  ok: boolean;
  tools?: number;
  called?: string;
  ms: number;
  failure?: { message: string; stderr: string; repeat: string };
}

export interface SmokeReport {
  ok: boolean;
  inspector: string;
  tools: string[];
  cells: SmokeCell[];
  /** The start on `storeUrl`. */
  store?: SmokeCell;
  notes: string[];
}

interface Job {
  transport: Transport;
  era: Era;
  inspector: Inspector;
  storeUrl: string;
  http?: HttpServer;
  call?: ToolCall;
}

interface Outcome {
  job: Job;
  cell: SmokeCell;
  tools?: Tool[];
}

const startSeconds = 60;
const eras: Era[] = ["modern", "legacy"];
const list = ["--method", "tools/list"];
const calling = ({ name, arguments: args }: ToolCall): string[] => [
  "--method",
  "tools/call",
  "--tool-name",
  name,
  "--tool-args-json",
  JSON.stringify(args),
];

function target({ command, env: own }: SmokeOptions, { http, era, storeUrl }: Job): string[] {
  const flags = ["--protocol-era", era, "--connect-timeout", `${startSeconds}000`];
  if (!http) {
    // The Inspector gives a stdio server only the variables that it is told to.
    const env = {
      ...own,
      MCP_STORE_URL: storeUrl,
      MCP_STORE_ALLOW_LOSS: process.env.MCP_STORE_ALLOW_LOSS,
    };
    const settings = Object.entries(env).filter(([, value]) => value);
    return [
      ...command,
      "stdio",
      "--",
      ...settings.flatMap((pair) => ["-e", pair.join("=")]),
      ...flags,
    ];
  }
  const headers = Object.entries(http.headers).flatMap((pair) => ["--header", pair.join(": ")]);
  return [
    "--transport",
    "http",
    "--server-url",
    http.url,
    ...headers,
    "--stored-auth-only",
    ...flags,
  ];
}

/** The command that shows a failure again. It never holds the real store's URL: .env has that. */
function repeat(options: SmokeOptions, entry: string, job: Job, method: string[]): string {
  const cd = `cd ${shellWord(options.cwd)} &&`;
  if (job.storeUrl === options.storeUrl)
    return `${cd} ${commandLine([...options.command, job.transport])}`;
  // An HTTP cell needs a running server and its throwaway credentials.
  if (job.http) return `${cd} ${options.mcpGen ?? "mcp-gen"} check --inspector`;
  const storeUrl = job.storeUrl.replace(
    /^sqlite:.*/s,
    () => `sqlite:${join(tmpdir(), "mcp-gen-smoke.db")}`,
  );
  return `${cd} ${commandLine([process.execPath, entry, ...target({ ...options, env: {} }, { ...job, storeUrl }), ...method])}`;
}

/** Runs the real Inspector CLI in both eras on each transport. A failing cell does not throw. */
export async function smokeTest(options: SmokeOptions): Promise<SmokeReport> {
  const { cwd, transports, storeUrl, call } = options;
  const entry = await options.inspector;

  function fail({ job, cell }: Outcome, message: string, method = list): void {
    cell.ok = false;
    cell.failure = {
      message: excerpt(message),
      stderr: (job.http ?? job.inspector).stderr(),
      repeat: repeat(options, entry, job, method),
    };
  }

  async function run(job: Job): Promise<Outcome> {
    const began = Date.now();
    const outcome: Outcome = {
      job,
      cell: { transport: job.transport, era: job.era, ok: true, ms: 0 },
    };
    let method = list;
    try {
      await job.http?.ready(startSeconds);
      const listed = await job.inspector.run([...target(options, job), ...method]);
      outcome.tools = (listed as { tools: Tool[] }).tools;
      outcome.cell.tools = outcome.tools.length;
      if (job.call) {
        method = calling(job.call);
        await job.inspector.run([...target(options, job), ...method]);
        outcome.cell.called = job.call.name;
      }
    } catch (error) {
      fail(outcome, messageOf(error), method);
    }
    outcome.cell.ms = Date.now() - began;
    return outcome;
  }

  const outcomes = await inSandbox(options, async (sandbox) => {
    const inspectors: Inspector[] = [];
    const open = (): Inspector => {
      const inspector = startInspector(entry, cwd, sandbox.folder);
      inspectors.push(inspector);
      return inspector;
    };
    try {
      // One process per era: each then has one stdio cell, whose stderr it carries.
      const byEra = { modern: open(), legacy: open() };
      const jobs: Job[] = [];
      for (const transport of transports) {
        const http = transport === "http" ? await sandbox.startHttp() : undefined;
        const shared = { transport, http, call, storeUrl: sandbox.storeUrl };
        jobs.push(...eras.map((era) => ({ ...shared, era, inspector: byEra[era] })));
      }
      if (storeUrl) {
        // It only lists: a call would leave a rate counter in the store.
        const http = transports.includes("stdio") ? undefined : await sandbox.startHttp(storeUrl);
        const inspector = http ? byEra.modern : open();
        jobs.push({ transport: http ? "http" : "stdio", era: "modern", inspector, storeUrl, http });
      }
      return await Promise.all(jobs.map(run));
    } finally {
      await Promise.all(inspectors.map((inspector) => inspector.close()));
    }
  });

  const listings = outcomes
    .filter(({ cell }) => cell.ok)
    .map((outcome) => ({
      outcome,
      source: `${outcome.job.era} ${outcome.job.transport}`,
      tools: outcome.tools ?? [],
    }));
  for (const listing of listings) {
    const found = differences(listings[0] ?? listing, listing);
    if (found.length > 0) fail(listing.outcome, `The tool lists differ:\n${found.join("\n")}`);
  }

  const cells = outcomes.map(({ cell }) => cell);
  const unproven = !storeUrl && !["sqlite", "memory"].includes(options.store);
  return {
    ok: cells.every(({ ok }) => ok),
    inspector: inspectorVersion,
    tools: listings[0]?.tools.map(({ name }) => printable(name)) ?? [],
    cells: storeUrl ? cells.slice(0, -1) : cells,
    store: storeUrl ? cells.at(-1) : undefined,
    notes: [
      unproven && `It ran on the memory store: the connection to ${options.store} was not tried.`,
      transports.includes("http") &&
        options.auth === "oauth" &&
        "OAuth ran against a throwaway issuer on loopback, not against your provider.",
      transports.includes("http") &&
        options.auth === "login" &&
        "Sign-in ran against a throwaway provider on loopback, not against yours.",
    ].filter((note) => typeof note === "string"),
  };
}
