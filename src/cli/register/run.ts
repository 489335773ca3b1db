import { missingText, parseEnvFlags, type Setting } from "../../clients/settings.js";
import { findServer, register } from "../../commands/register.js";
import { parseClients, scopes } from "../../core/client-names.js";
import { oneOf, UsageError } from "../../core/errors.js";
import {
  type CommonFlags,
  countAfterDashes,
  finish,
  isInteractive,
  planFields,
  writeOptions,
} from "../frame.js";
import { registerFields, registerText } from "./report.js";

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
  throw new UsageError(missingText(missing), { missing: missing.map(({ name }) => name) });
}

export async function run(list: string, args: string[], flags: Flags): Promise<void> {
  if (args.length > countAfterDashes()) {
    throw new UsageError("Separate clients with commas, and put the server's arguments after --.");
  }
  const names = parseClients("The client", list);
  const { name, url, replace } = flags;
  const scope = flags.scope === undefined ? undefined : oneOf("--scope", flags.scope, scopes);
  const transport =
    flags.transport === undefined
      ? undefined
      : oneOf("--transport", flags.transport, ["stdio", "http"] as const);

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
}
