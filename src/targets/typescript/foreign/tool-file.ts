import { literal, render } from "../../../core/render.js";
import type { Field, ToolSpec } from "../../../core/tool-spec.js";
import { readTemplate } from "../../../system/own-package.js";
import { formatComment, formatSource } from "../format.js";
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
      "A new random value for each operation, the same on a retry. The server remembers recent keys until it restarts.",
  },
};

const noticeField: Field = {
  name: "_notice",
  optional: true,
  shape: { type: "string", description: "Present if this is the reply to an earlier call." },
};

const template = (name: string): string => readTemplate(`typescript/foreign/${name}.ts.hbs`);

/** A tool, at `path`, that needs nothing but the project's own SDK and zod. It exports `register`. */
export async function toolFile(
  spec: ToolSpec,
  { path, register }: { path: string; register: string },
  dialect: Dialect,
): Promise<string> {
  const { sdk, module, zodImport, style } = dialect;
  const write = spec.effect === "write";
  const format = {
    printWidth: 80,
    singleQuote: style.quote === "'",
    semi: style.semicolon === ";",
    useTabs: style.indent === "\t",
    tabWidth: style.indent === "\t" ? 2 : style.indent.length,
  };
  const declare = (name: string, type: string, fields: Field[], strict = "") =>
    zodImport
      ? `const ${name} = ${zodObject(fields)}${strict};\ntype ${type} = z.infer<typeof ${name}>;`
      : `type ${type} = ${typeSource(fields)};\nconst ${name} = fromJsonSchema<${type}>(${jsonSchemaSource(fields)});`;
  const output = spec.output?.length ? spec.output : undefined;
  const sample = literal(output ? sampleObject(output) : "Text for the model.");
  const text = render(template("tool"), {
    name: spec.name,
    description: spec.description,
    register,
    write,
    // SDK v1 takes an object's fields; only its late releases also take the object.
    v1: sdk === 1,
    imports: [
      ...(write ? ['import { createHash } from "node:crypto";'] : []),
      zodImport
        ? `import type { McpServer } from ${literal(module)};\n${zodImport}`
        : `import { fromJsonSchema, type McpServer } from ${literal(module)};`,
    ].join("\n"),
    input: declare("input", "Input", write ? [...spec.input, keyField] : spec.input, ".strict()"),
    output: output ? declare("output", "Output", write ? [...output, noticeField] : output) : null,
    example: await formatComment(`return ${sample};`, format),
    notWritten: `This is not implemented yet, so nothing was done. The server's author must write it in ${path}.`,
    once: render(template("once"), { output: Boolean(output) }).trimEnd(),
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
    ...format,
    endOfLine: style.eol === "\r\n" ? "crlf" : "lf",
  });
}
