// Shortens the server's start, which a stdio client waits for every time.

const SHIMS = "\0sdk-shims";
// On Node the SDK loads Ajv, which is a third of its size and which the runtime never calls. This is
// the validator that the SDK uses on other platforms.
const SHIMS_SOURCE = `export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
export const { process } = globalThis;
`;

export function smallValidator() {
  return {
    name: "small-validator",
    resolveId: {
      filter: { id: /^@modelcontextprotocol\/server\/_shims$/ },
      handler: () => SHIMS,
    },
    load: { filter: { id: /^\0sdk-shims$/ }, handler: () => SHIMS_SOURCE },
  };
}

/** The libraries that every start loads. In a file of their own, they need no source map. */
export const librariesChunk = {
  name: "libraries",
  test: /[\\/]node_modules[\\/](@modelcontextprotocol[\\/]server|dotenv|pino|zod)[\\/]/,
};
