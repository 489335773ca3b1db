import type { Setting } from "../../clients/settings.js";
import { clientNames, parseClients, scopes } from "../../core/client-names.js";
import { oneOf, UsageError } from "../../core/errors.js";
import {
  collect,
  command,
  finish,
  isInteractive,
  planFields,
  type CommonFlags,
  writeOptions,
} from "../frame.js";

interface Flags extends CommonFlags {
  scope?: string;
  transport?: string;
  name?: string;
  url?: string;
  replace?: boolean;
  env?: string[];
}

async function supply(flags: Flags, missing: Setting[]): Promise<Record<string, string>> {
  if (isInteractive(flags)) return (await import("./ask.js")).askSettings(missing);
  const { missingText } = await import("../../clients/settings.js");
  throw new UsageError(missingText(missing), { missing: missing.map(({ name }) => name) });
}

export const registerCommand = command("register", "Add this server to a client's config file")
  .argument("<client>", `${clientNames.join(", ")}; several with commas`)
  .argument("[args...]", "after --: the arguments of a stdio server")
  .option("--env <NAME=VALUE>", "a setting of a stdio server; may be repeated", collect)
  .option("--scope <scope>", "project or user (default: project; user for claude-desktop)")
  .option("--transport <transport>", "stdio or http (default: stdio if the server has it)")
  .option("--url <url>", "the HTTP address (default: MCP_PUBLIC_URL, else this machine's)")
  .option("--name <name>", "the entry's name (default: the server's)")
  .option("--replace", "replace an entry of that name even if it is another server's")
  .action(async (list: string, args: string[], flags: Flags) => {
    const dashes = process.argv.indexOf("--");
    if (args.length > (dashes < 0 ? 0 : process.argv.length - dashes - 1)) {
      throw new UsageError(
        "Separate clients with commas, and put the server's arguments after --.",
      );
    }
    const names = parseClients("The client", list);
    const { name, url, replace } = flags;
    const scope = flags.scope === undefined ? undefined : oneOf("--scope", flags.scope, scopes);
    const transport =
      flags.transport === undefined
        ? undefined
        : oneOf("--transport", flags.transport, ["stdio", "http"] as const);

    const { findServer, register } = await import("../../commands/register.js");
    const { registerFields, registerText } = await import("./report.js");
    const { parseEnvFlags } = await import("../../clients/settings.js");
    const env = parseEnvFlags(flags.env ?? []);
    const server = await findServer(process.cwd());
    const options = { scope, transport, name, url, replace, env, args, ...writeOptions(flags) };
    const planned = await register(server, names, {
      ...options,
      supply: (missing) => supply(flags, missing),
    });
    finish(
      flags,
      { ok: true, ...planFields(flags, planned.plan), ...registerFields(planned) },
      registerText(planned, flags.dryRun) + (flags.dryRun ? "\nDry run: nothing was written." : ""),
    );
  });
