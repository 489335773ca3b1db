// Makes stack traces name the lines of your source, however the server is started.
import { isFromRegistry, isWithin } from "../project.js";

/** Node reads the source maps of only those files that it loads after it has been asked to. */
const ENTRY = `#!/usr/bin/env node
process.setSourceMapsEnabled?.(true);
await import("./main.js");
`;

/** Each thread and process must ask for itself. This does so, and then stands in for the chunk. */
export function starterOf({ fileName, exports }) {
  return [
    "process.setSourceMapsEnabled?.(true);",
    `const script = await import(${JSON.stringify(`./${fileName}`)});`,
    ...exports
      .map((name) => JSON.stringify(name))
      .map((name, index) => `const _${index} = script[${name}]; export { _${index} as ${name} };`),
  ].join("\n");
}

export function stackTraces() {
  return {
    name: "stack-traces",
    generateBundle(_options, output) {
      this.emitFile({ type: "asset", fileName: "index.js", source: ENTRY });
      // Node reads each map at start-up, and those of libraries are most of the bytes.
      for (const chunk of Object.values(output)) {
        if (chunk.type !== "chunk" || chunk.moduleIds.some(isOwn)) continue;
        delete output[chunk.sourcemapFileName];
        chunk.code = chunk.code.replace(/\/\/# sourceMappingURL=\S+\s*$/, "");
      }
    },
  };
}

function isOwn(id) {
  // The build adds a helper from this folder to the libraries that need it.
  return !id.startsWith("\0") && !isFromRegistry(id) && !isWithin(import.meta.dirname, id);
}
