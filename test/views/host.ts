import { join } from "node:path";
import { build } from "rolldown";

let script;

/** Shows a tool's view in a new page. `relay` carries the view's calls to the server. */
export async function showView(browser, client, tool, options = {}) {
  const { relay = (params) => client.callTool(params), theme = "light", width = 640 } = options;
  script ??= build({
    input: join(import.meta.dirname, "host-page.js"),
    platform: "browser",
    write: false,
    output: { format: "iife", codeSplitting: false },
  }).then(({ output }) => output[0].code);

  const listed = (await client.listTools()).tools.find(({ name }) => name === tool);
  const { contents } = await client.readResource({ uri: listed._meta.ui.resourceUri });
  const page = await browser.newPage({ viewport: { width, height: 600 } });
  page.setDefaultTimeout(20_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.exposeFunction("callTool", relay);
  await page.addScriptTag({ content: await script });
  await page.evaluate(
    (args) => globalThis.showView(...args),
    [contents[0].text, { theme, toolInfo: { tool: listed } }],
  );
  const tell = (method, params) =>
    page.evaluate(([name, value]) => globalThis.bridge[name](value), [method, params]);
  /** Makes the call that the view is there to show. */
  async function run(args = {}) {
    await tell("sendToolInput", { arguments: args });
    await tell("sendToolResult", await client.callTool({ name: tool, arguments: args }));
  }
  return { page, frame: page.frames()[1], errors, tell, run };
}
