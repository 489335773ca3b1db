// Module hooks that let Node run the project's TypeScript: see preload.js.
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** As in the build, "worker.js" may mean worker.ts. */
export function resolve(specifier, context, next) {
  if (!/^(\.\.?\/|file:).*\.m?js$/.test(specifier)) return next(specifier, context);
  const url = URL.parse(specifier, context.parentURL);
  if (url?.protocol !== "file:" || existsSync(url)) return next(specifier, context);
  const source = new URL(url.href.replace(/js$/, "ts"));
  return next(existsSync(source) ? source.href : specifier, context);
}

export async function load(url, context, next) {
  if (!/^file:.*\.m?ts$/.test(url)) return next(url, context);
  const { transformSync } = await import("rolldown/utils");
  const path = fileURLToPath(url);
  const { code, map, errors } = transformSync(path, readFileSync(path, "utf8"), {
    sourcemap: true,
  });
  if (errors.length > 0) throw new SyntaxError(errors[0].message);
  const inline = Buffer.from(JSON.stringify({ ...map, sources: [url] })).toString("base64");
  const source = `${code}\n//# sourceMappingURL=data:application/json;base64,${inline}`;
  return { format: "module", source, shortCircuit: true };
}
