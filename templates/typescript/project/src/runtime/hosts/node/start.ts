import type { z } from "zod";
import { StartupError } from "../../api/errors.js";
import { stackOf } from "../../engine/text.js";
import { open, type Opened } from "../open.js";
import { settingsFromArguments, wayToGive } from "./command-line/arguments.js";
import { loadEnvFile } from "./env-file.js";
import { reserveStdout } from "./stdout.js";
import { infoOf, nodeHost, reportFailedStart, type Wiring } from "./wiring.js";

export interface Transport {
  settings: z.ZodType;
  /** Serves until `stop` settles with a signal's name or the client goes. Gives the exit code. */
  serve(opened: Opened<never>, stop: Promise<string>): Promise<number>;
}

export interface CommandWiring extends Wiring {
  /** The first is the default. */
  transports: Record<string, () => Promise<Transport>>;
}

/** Runs the server and ends the process, whatever timers or pools are still open. */
export async function start(wiring: CommandWiring): Promise<void> {
  // A client that closes our stderr must not take the server down.
  process.stderr.on("error", () => {});
  const code = await run(wiring, process.argv.slice(2)).catch((error: unknown) => {
    reportFailedStart(wiring, error);
    return 1;
  });
  process.stderr.write("", () => process.exit(code));
}

async function run(wiring: CommandWiring, argv: string[]): Promise<number> {
  const names = Object.keys(wiring.transports);
  const [first = ""] = argv;
  const isTransport = first === "stdio" || first === "http";
  const chosen = isTransport ? first : names[0]!;
  const args = argv.slice(isTransport ? 1 : 0);
  if (!names.includes(chosen)) {
    throw new StartupError(`It has no transport "${chosen}". Use ${names.join(" or ")}.`);
  }
  loadEnvFile(wiring.root);

  const flags = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const question = flags.find((flag) => /^(--help|-h|--version|--describe)$/.test(flag));
  if (question) return answer(question, wiring);

  // The transport loads before any of the author's code, so that stdio can secure stdout.
  const transport = await wiring.transports[chosen]!();
  const { project } = await wiring.project();
  if (args.length > 0) Object.assign(process.env, settingsFromArguments(args, project));
  const opened = await open({
    ...nodeHost(wiring, project, chosen),
    transportSettings: transport.settings,
    otherWayToGive: (name) => wayToGive(name, project),
  });
  const { log } = opened.protocol.engine;
  process.on("unhandledRejection", (error) => log.error({ error: stackOf(error) }, "not awaited"));

  const stop = new Promise<string>((resolve) => {
    process.once("SIGTERM", resolve).once("SIGINT", resolve);
  });
  const code = await transport.serve(opened as Opened<never>, stop);

  setTimeout(() => process.exit(code), 2000); // in case a close() hangs
  await opened.close();
  return code;
}

/** Prints what --help, --version or --describe asks for. It needs no setting, and opens nothing. */
async function answer(question: string, wiring: CommandWiring): Promise<number> {
  // Some libraries print as they load, which must not end up in the answer.
  const print = reserveStdout();

  const info = infoOf(wiring);
  let text = info.version;
  if (question !== "--version") {
    const { project } = await wiring.project();
    const { descriptionOf, helpText } = await import("./command-line/help.js");
    const description = descriptionOf(info, project, Object.keys(wiring.transports));
    text = question === "--describe" ? JSON.stringify(description) : helpText(description);
  }
  await new Promise((resolve) => print(`${text}\n`, resolve));
  return 0;
}
