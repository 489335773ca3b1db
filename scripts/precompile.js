import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Handlebars from "handlebars";

/** As in src/core/render.ts. */
const options = { noEscape: true, strict: true };

function source(folder) {
  const entries = readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith(".hbs"))
    .sort()
    .map((path) => readFileSync(join(folder, path), "utf8").replaceAll("\r\n", "\n"))
    .map((text) => `[${JSON.stringify(text)}, () => (${Handlebars.precompile(text, options)})]`);
  return `
    import runtime from "handlebars/dist/cjs/handlebars.runtime.js";
    const specs = new Map([${entries.join(",\n")}]);
    function compile(text) {
      if (specs.has(text)) return this.template(specs.get(text)());
      if (!text.includes("{{")) return () => text;
      throw new Error("A template has changed since the build. Run: npm run build");
    }
    export default { create: () => Object.assign(runtime.create(), { compile }) };`;
}

/**
 * A rolldown plugin that stands in for "handlebars" with its runtime and the templates of `folder`,
 * ready compiled. Compiling them would take a quarter of the time of rendering a project.
 */
export const precompiledHandlebars = (folder) => ({
  name: "precompiled-handlebars",
  resolveId: (id) => (id === "handlebars" ? "\0handlebars" : null),
  load: (id) => (id === "\0handlebars" ? source(folder) : null),
});
