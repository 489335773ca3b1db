// Bundles a view's script, with all that it imports, for the browser.
import { isAbsolute } from "node:path";
import { build } from "rolldown";
import { fromRoot, root } from "./paths.js";

/** Whoever can read the page can read its code, so the server's own must stay out of it. */
const SERVER_CODE =
  /^src\/((tools|resources|prompts|apis)\/|(config|server|services)\.ts$|runtime\/(?!views\/page\/))/;

/** Gives the code, and the CSS files that it imports. `dataUrl` gives an image's text. */
export async function bundleScript(entry, files, dataUrl) {
  const stylesheets = [];
  const page = {
    name: "page",
    load(id) {
      if (!isAbsolute(id)) return null;
      files.add(id);
      if (SERVER_CODE.test(fromRoot(id))) {
        this.error(
          `${fromRoot(entry)} would put the server's ${fromRoot(id)} into its page. Use "import type", or move what they share to a file of its own.`,
        );
      }
      if (id.endsWith(".css")) return { code: "", moduleType: "js" };
      const url = dataUrl(id);
      return url ? { code: `export default ${JSON.stringify(url)};`, moduleType: "js" } : null;
    },
    buildEnd() {
      // In the order of the imports, which decides which rule wins.
      const seen = new Set();
      const visit = (id) => {
        if (seen.has(id)) return;
        seen.add(id);
        if (id.endsWith(".css")) stylesheets.push(id);
        const info = this.getModuleInfo(id);
        [info?.importedIds ?? [], info?.dynamicallyImportedIds ?? []].flat().forEach(visit);
      };
      [...this.getModuleIds()].filter((id) => this.getModuleInfo(id).isEntry).forEach(visit);
    },
  };
  const { output } = await build({
    cwd: root,
    input: entry,
    platform: "browser",
    plugins: [page],
    transform: { define: { "process.env.NODE_ENV": '"production"' } },
    checks: { pluginTimings: false },
    // An import that is left for run time, such as node:fs, would give a blank page.
    onLog: (level, log, report) => report(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log),
    write: false,
    output: { minify: true, codeSplitting: false, comments: false },
  });
  return { code: output[0].code, stylesheets };
}
