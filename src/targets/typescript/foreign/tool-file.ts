import { literal, render } from "../../../core/render.js";
import type { Field, ToolSpec } from "../../../core/tool-spec.js";
import { readTemplate } from "../../../system/own-package.js";
import { formatSource } from "../format.js";
import { sampleObject, zodObject } from "../zod.js";
import { jsonSchemaSource, typeSource } from "./json-schema.js";
import type { SdkMajor } from "./source.js";
import type { Style } from "./style.js";

export interface Dialect {
  sdk: SdkMajor;
  /** The module that exports McpServer. */
  module: string;
  /** The statement that imports `z`. Without one, schemas are written as JSON Schema. */
  zodImport: string | undefined;
  style: Style;
}

const keyField: Field = {
  name: "idempotency_key",
  optional: false,
  shape: {
    type: "string",
    minLength: 8,
    maxLength: 255,
    description:
      "A new random value for each operation, the same on a retry. This server does not store it, so a retry may still repeat the operation.",
  },
};

/** A tool that needs nothing but the project's own SDK and zod. It exports `register`. */
export function toolFile(spec: ToolSpec, register: string, dialect: Dialect): Promise<string> {
  const { sdk, module, zodImport, style } = dialect;
  const write = spec.effect === "write";
  const declare = (name: string, type: string, fields: Field[]) =>
    zodImport
      ? `const ${name} = ${zodObject(fields)};\ntype ${type} = z.infer<typeof ${name}>;`
      : `type ${type} = ${typeSource(fields)};\nconst ${name} = fromJsonSchema<${type}>(${jsonSchemaSource(fields)});`;
  const output = spec.output?.length ? spec.output : undefined;
  const text = render(readTemplate("typescript/foreign/tool.ts.hbs"), {
    name: spec.name,
    description: spec.description,
    register,
    write,
    imports: zodImport
      ? `import type { McpServer } from ${literal(module)};\n${zodImport}`
      : `import { fromJsonSchema, type McpServer } from ${literal(module)};`,
    input: declare("input", "Input", write ? [...spec.input, keyField] : spec.input),
    output: output ? declare("output", "Output", output) : null,
    sample: literal(output ? sampleObject(output) : `${spec.name} is not implemented yet.`),
    // SDK v1 takes an object's fields; only its late releases also take the object.
    shape: sdk === 1 ? ".shape" : "",
    // Parsing drops fields that the schema does not declare. JSON Schema refuses them instead.
    result: zodImport && output ? "output.parse(await run(args))" : "await run(args)",
    annotations: literal({
      readOnlyHint: spec.effect === "read",
      idempotentHint: !write,
      // False would promise that it only adds, which no kind says.
      destructiveHint: spec.effect !== "read",
    }),
  });
  return formatSource("tool.ts", text, {
    printWidth: 80,
    singleQuote: style.quote === "'",
    semi: style.semicolon === ";",
    useTabs: style.indent === "\t",
    tabWidth: style.indent === "\t" ? 2 : style.indent.length,
    endOfLine: style.eol === "\r\n" ? "crlf" : "lf",
  });
}
