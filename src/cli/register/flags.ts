import { clientNames, parseClients, scopes } from "../../core/client-names.js";
import { oneOf } from "../../core/errors.js";
import { command, finish, planFields, type CommonFlags, writeOptions } from "../frame.js";

interface Flags extends CommonFlags {
  scope?: string;
  transport?: string;
  name?: string;
  url?: string;
  replace?: boolean;
}

export const registerCommand = command("register", "Add this server to a client's config file")
  .argument("<client>", `${clientNames.join(", ")}; several with commas`)
  .option("--scope <scope>", "project or user (default: project; user for claude-desktop)")
  .option("--transport <transport>", "stdio or http (default: stdio if the server has it)")
  .option("--url <url>", "the HTTP address (default: MCP_PUBLIC_URL, else this machine's)")
  .option("--name <name>", "the entry's name (default: the server's)")
  .option("--replace", "replace an entry of that name even if it is another server's")
  .action(async (list: string, flags: Flags) => {
    const names = parseClients("The client", list);
    const { name, url, replace } = flags;
    const scope = flags.scope === undefined ? undefined : oneOf("--scope", flags.scope, scopes);
    const transport =
      flags.transport === undefined
        ? undefined
        : oneOf("--transport", flags.transport, ["stdio", "http"] as const);

    const { findServer, register } = await import("../../commands/register.js");
    const { registerFields, registerText } = await import("./report.js");
    const server = await findServer(process.cwd());
    const options = { scope, transport, name, url, replace, ...writeOptions(flags) };
    const planned = await register(server, names, options);
    finish(
      flags,
      { ok: true, ...planFields(flags, planned.plan), ...registerFields(planned) },
      registerText(planned, flags.dryRun) + (flags.dryRun ? "\nDry run: nothing was written." : ""),
    );
  });
