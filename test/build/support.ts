import { cpSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { edit, write } from "../generator/support.js";
import { scratch, scratchEnv } from "../support/cli.js";

export const small = ["--tools", "hello", "--transport", "stdio", "--store", "memory"];

/** Adds a read tool. `top` goes above it, and `body` is that of its `run`. */
export function addTool(root, name, top, body) {
  const source = `import { z } from "zod";
import { defineTool } from "../runtime/index.js";
${top}
export const ${name} = defineTool({
  name: "${name}",
  description: "A fixture.",
  effect: "read",
  input: z.object({}),
  async run() { ${body} },
});
`;
  write(root, `src/tools/${name}.ts`, source);
  edit(root, "src/tools/index.ts", (text) => `${text}export { ${name} } from "./${name}.js";\n`);
}

/** A copy of only what a package or an image holds of the project. */
export function shipped(root) {
  const folder = scratch();
  for (const path of ["build", "package.json"]) {
    cpSync(join(root, path), join(folder, path), { recursive: true });
  }
  return folder;
}

/** A client of `node ARGS`, started in an empty folder. Its `log` has the server's stderr. */
export async function connect(args, { env, options, command = process.execPath } = {}) {
  const transport = new StdioClientTransport({
    command,
    args,
    cwd: scratch(),
    env: { ...scratchEnv(), ...env },
    stderr: "pipe",
  });
  const client = Object.assign(new Client({ name: "test", version: "1.0.0" }, options), {
    log: "",
    text: async (name) => (await client.callTool({ name, arguments: {} })).content[0].text,
  });
  transport.stderr.on("data", (data) => (client.log += data));
  onTestFinished(() => client.close());
  await client.connect(transport).catch((error) => {
    throw new Error(`${error.message}\n${client.log}`);
  });
  return client;
}
