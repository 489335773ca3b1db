// Puts the pages of src/views/ into the server as modules, both in the build and in the tests.
import { join } from "node:path";
import { listOfViews, VIEWS } from "./list.js";
import { buildPage } from "./page.js";

const PAGE = "view-page:";

export function views() {
  return {
    name: "views",
    enforce: "pre",
    resolveId: { filter: { id: /^view-page:/ }, handler: (id) => `\0${id}` },
    load: {
      filter: { id: [/view-page:/, /[\\/]src[\\/]runtime[\\/]views[\\/]built-views\.ts$/] },
      async handler(id) {
        if (!id.startsWith(`\0${PAGE}`)) return listOfViews((folder) => PAGE + folder);
        const files = new Set();
        try {
          const html = await buildPage(join(VIEWS, id.slice(`\0${PAGE}`.length)), files);
          const code = `export default ${JSON.stringify(html)};`;
          return { code, meta: { embeddedFiles: [...files] } };
        } finally {
          // Also after a failure, so that the save which mends it starts a new build.
          for (const file of files) if (this.meta.watchMode) this.addWatchFile(file);
        }
      },
    },
  };
}
