import { literal, render } from "../../../core/render.js";
import type { Field, ToolSpec } from "../../../core/tool-spec.js";
import { readTemplate } from "../../../system/own-package.js";
import { formatComment, formatSource } from "../format.js";
import { identifier } from "../identifiers.js";
import { sampleObject, zodObject } from "../zod.js";
import { isMcpHandler } from "./bindings.js";
import type { Dialect } from "./dialect.js";
import { jsonSchemaSource, typeSource } from "./json-schema.js";
import { sdkPackages } from "./source.js";

/** The functions of a tool's file: `register`, or for a low-level server the other two. */
export interface Exports {
  register: string;
  list: string;
  call: string;
}

export const exportsOf = (name: string): Exports => ({
  register: identifier(`register_${name}_tool`),
  list: identifier(`also_list_${name}_tool`),
  call: identifier(`also_call_${name}_tool`),
});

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

function importsOf(dialect: Dialect, write: boolean): string[] {
  const { framework, sdk, module, zodImport } = dialect;
  const untyped = dialect.hasNodeTypes ? "" : "// @ts-ignore: This project has no @types/node.\n";
  const lines = write ? [`${untyped}import { createHash } from "node:crypto";`] : [];
  if (framework === "fastmcp") {
    if (write) lines.push(`${untyped}import { inspect } from "node:util";`);
    lines.push(`import type { FastMCP } from ${literal(module)};`);
  } else if (framework === "register") {
    const name = isMcpHandler(module) ? "createMcpHandler" : "McpServer";
    if (zodImport || name !== "McpServer")
      lines.push(`import type { ${name} } from ${literal(module)};`);
    else return [...lines, `import { fromJsonSchema, type McpServer } from ${literal(module)};`];
  }
  const validator =
    sdk === 2
      ? `import { fromJsonSchema } from "${sdkPackages[2]}";`
      : `import { AjvJsonSchemaValidator } from "${sdkPackages[1]}/validation/ajv-provider.js";`;
  return [...lines, zodImport ?? validator];
}

/** Declares the schema `name` and its type. */
function declaration(dialect: Dialect, name: "input" | "output", fields: Field[]): string {
  const type = name === "input" ? "Input" : "Output";
  const isListed = dialect.framework === "handlers";
  const json = jsonSchemaSource(fields);
  if (dialect.zodImport) {
    const object = zodObject(fields);
    const schema =
      name === "input" ? object.replace(/\)$/, ", namingNearestKey()).strict()") : object;
    const zod = `const ${name} = ${schema};\ntype ${type} = z.infer<typeof ${name}>;`;
    if (!isListed) return zod;
    return dialect.zod4
      ? `${zod}\nconst ${name}Schema = z.toJSONSchema(${name}, { io: "${name}", target: "draft-7" });`
      : `${zod}\n// What clients are told. Keep it in step with \`${name}\`.\nconst ${name}Schema = ${json};`;
  }
  const typed = `type ${type} = ${typeSource(fields)};`;
  if (!isListed && name === "input") {
    return `${typed}\nconst inputSchema = ${json};\nconst input = namingNearestKey(fromJsonSchema<Input>(inputSchema as object));`;
  }
  if (!isListed) return `${typed}\nconst ${name} = fromJsonSchema<${type}>(${json});`;
  const make = dialect.sdk === 2 ? "fromJsonSchema" : "new AjvJsonSchemaValidator().getValidator";
  return `${typed}\nconst ${name}Schema = ${json};\nconst ${name} = ${make}<${type}>(${name}Schema as object);`;
}

/** A tool, at `path`, that needs nothing but the project's own server library and zod. */
export async function toolFile(
  spec: ToolSpec,
  path: string,
  exported: Exports,
  dialect: Dialect,
): Promise<string> {
  const { framework, sdk, module, zodImport, style } = dialect;
  const write = spec.effect === "write";
  const format = {
    printWidth: 80,
    singleQuote: style.quote === "'",
    semi: style.semicolon === ";",
    useTabs: style.indent === "\t",
    tabWidth: style.indent === "\t" ? 2 : style.indent.length,
  };
  const output = spec.output?.length ? spec.output : undefined;
  const structured = Boolean(output) && dialect.takesStructuredContent;
  const hints = {
    readOnlyHint: spec.effect === "read",
    idempotentHint: !write,
    // `destructiveHint: false` promises a purely additive write, and we cannot know that.
    destructiveHint: spec.effect !== "read",
  };
  const facts = {
    ...exported,
    name: spec.name,
    description: spec.description,
    annotations: dialect.takesAnnotations ? literal(hints) : null,
    write,
    structured,
    v1: sdk === 1,
    declaresConsole: !dialect.hasNodeTypes,
    mcpHandler: isMcpHandler(module),
  };
  const part = (name: string, more = {}) => render(template(name), { ...facts, ...more }).trimEnd();
  // A low-level server checks nothing for us.
  const checker = zodImport ? "zod" : sdk === 2 ? "standard" : "ajv";
  const checkOutput = zodImport
    ? "output.parse(await run(args))"
    : framework === "handlers"
      ? "await checkOutput(await run(args))"
      : "await run(args)";
  const sample = literal(output ? sampleObject(output) : "Text for the model.");
  const text = part("tool", {
    imports: importsOf(dialect, write).join("\n"),
    input: declaration(dialect, "input", write ? [...spec.input, keyField] : spec.input),
    output: output
      ? declaration(dialect, "output", write && structured ? [...output, noticeField] : output)
      : null,
    example: await formatComment(`return ${sample};`, format),
    notWritten: `This is not implemented yet, so nothing was done. The server's author must write it in ${path}.`,
    bypassesHandler: framework === "handlers",
    undeclared: part("undeclared", {
      zod: Boolean(zodImport),
      wrapsValidator: !zodImport && framework !== "handlers",
    }),
    once: part("once"),
    user: part(framework === "fastmcp" ? "user-of-session" : "user-of-token"),
    // Parsing drops fields that the schema does not declare. JSON Schema refuses them instead.
    result: checkOutput,
    connection: part(framework, { check: part(`check-${checker}`), jsonSchema: !zodImport }),
  });
  return formatSource("tool.ts", `${text}\n`, {
    ...format,
    endOfLine: style.eol === "\r\n" ? "crlf" : "lf",
  });
}
