// Wrangler takes no plugin, so it runs this before each build, and finds the result by an alias.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listOfViews, viewFolders, VIEWS } from "./list.js";
import { buildPage } from "./page.js";
import { root } from "./paths.js";

const output = join(root, ".wrangler/views");
mkdirSync(output, { recursive: true });
for (const folder of viewFolders()) {
  const html = await buildPage(join(VIEWS, folder), new Set());
  writeFileSync(join(output, `${folder}.page.js`), `export default ${JSON.stringify(html)};`);
}
writeFileSync(
  join(output, "index.js"),
  listOfViews((folder) => `./${folder}.page.js`),
);
