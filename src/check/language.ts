// Tells a server's language from how it is started or how it answers, so that it gets only the
// advice for its own SDKs. A wrong guess would hide the right advice, so a weak sign counts as none.
import type { IncomingHttpHeaders } from "node:http";
import { readFile } from "node:fs/promises";
import { basename, delimiter, resolve } from "node:path";

interface Program {
  command: readonly string[];
  cwd: string;
}

export const languageNames = {
  typescript: "TypeScript",
  python: "Python",
  go: "Go",
  csharp: "C#",
} as const;

/** "other" is a language for which we have no advice. */
export type Language = keyof typeof languageNames | "other";

type Signs = [Language, RegExp][];

const programs: Signs = [
  ["typescript", /^(node|npx|npm|pnpm|yarn|tsx|ts-node|bunx?|deno)$|\.[cm]?[jt]s$/],
  ["python", /^(python[\d.]*|py|uvx?|pipx|poetry|fastmcp)$|\.py$/],
  ["go", /^go$/],
  ["csharp", /^(dotnet|dnx)$/],
  ["other", /^(java|cargo|ruby|php)$/],
];

const servers: Signs = [
  ["typescript", /^(Express|Next\.js|Hono)\b/i],
  ["python", /^(uvicorn|hypercorn|gunicorn|granian)\b/i],
  ["csharp", /^(Kestrel|ASP\.NET)\b/i],
];

/** A Go binary lists its modules. To be Go is not enough: so is `docker`, whatever it runs. */
const goSdks = ["github.com/modelcontextprotocol/go-sdk", "github.com/mark3labs/mcp-go"];

const match = (signs: Signs, text: string): Language | undefined =>
  signs.find(([, sign]) => sign.test(text))?.[0];

/** The first word counts, apart from `env` with its options and variables. */
function ofWords(words: readonly string[]): Language | undefined {
  const program = words.find((word) => !/^(.*\/)?env$|^-|^\w+=/.test(word)) ?? "";
  return match(programs, basename(program).replace(/\.(exe|cmd)$/i, ""));
}

async function ofProgram({ command: [program = ""], cwd }: Program): Promise<Language | undefined> {
  const folders = basename(program) === program ? (process.env.PATH ?? "").split(delimiter) : [""];
  for (const folder of folders) {
    const bytes = await readFile(resolve(cwd, folder, program)).catch(() => undefined);
    if (!bytes) continue;
    const interpreter = /^#!\s*(.*)/.exec(bytes.toString("utf8", 0, 500))?.[1];
    if (interpreter) return ofWords(interpreter.split(/\s+/));
    return goSdks.some((sdk) => bytes.includes(`\ndep\t${sdk}\t`)) ? "go" : undefined;
  }
  return undefined;
}

export const languageOfLaunch = async (launch: Program): Promise<Language | undefined> =>
  ofWords(launch.command) ?? (await ofProgram(launch));

export const languageOfHeaders = (headers: IncomingHttpHeaders): Language | undefined =>
  match(servers, String(headers["x-powered-by"])) ?? match(servers, String(headers.server));
