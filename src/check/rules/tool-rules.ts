import type { RuleText } from "./rule-text.js";

const claude = ["Claude Code", "Claude Desktop"];

export const portabilityRules = {
  "server-name": {
    level: "warning",
    title: "The server's name does not suit every client",
    clients: ["Claude Code", "Gemini CLI"],
    fix: "Register it under a short name of a-z, digits and -, and pass that as --name.",
  },
  "tool-name": {
    level: "error",
    title: "A tool's name does not suit every client",
    clients: [...claude, "VS Code"],
    fix: "Start with a letter, and use a-z, digits and _.",
  },
  "tool-name-length": {
    level: "error",
    title: "The server's and a tool's name exceed 57 characters together",
    clients: ["Claude Code", "Cursor", "VS Code", "Gemini CLI", "Codex (older versions)"],
    fix: "Shorten one of them: clients join the two. If the server is registered under another name, pass that as --name.",
  },
  "tool-name-duplicate": {
    level: "error",
    title: "Two tools have one name",
    clients: ["all"],
    fix: "Rename one of them.",
  },
  "view-link": {
    level: "error",
    title: "A tool names a view that a host cannot load",
    clients: ["hosts with MCP Apps"],
    fix: "Serve the page as a resource at exactly that ui:// URI, with the MIME type text/html;profile=mcp-app.",
  },
  "tool-count": {
    level: "warning",
    title: "The server has many tools",
    clients: ["VS Code (over 128)", "Cursor (over 40, by older reports)"],
    fix: "Split the server, or list only the tools that are needed.",
  },
  "description-length": {
    level: "warning",
    title: "A description is over 2 KB, and loses its end",
    clients: ["Claude Code"],
    fix: "Shorten it, and move detail to the arguments' descriptions or to a resource.",
  },
  "schema-invalid": {
    level: "error",
    title: "An input schema is not valid JSON Schema 2020-12",
    clients: claude,
    fix: "Mend the keyword. From older drafts, items: [...] is now prefixItems, and exclusiveMinimum is a number.",
  },
  "schema-root": {
    level: "error",
    title: "An input schema is not one plain object",
    clients: [...claude, "clients on the TypeScript SDK"],
    fix: 'Use type: "object" with no oneOf, anyOf or allOf beside it, and enforce any choice in the tool\'s code.',
  },
  "schema-no-properties": {
    level: "warning",
    title: "An input schema has no properties keyword",
    clients: ["clients on OpenAI's API"],
    fix: 'Add "properties": {}, even to a tool without arguments.',
  },
  "schema-ref": {
    level: "warning",
    title: "An input schema uses $ref",
    clients: ["Gemini CLI"],
    fix: "Write the type out where it is used, and cut a recursive one at a fixed depth.",
    sdks: {
      python:
        "FastMCP: leave dereference_schemas on. MCPServer: take a model's fields as arguments of their own.",
    },
  },
  "schema-array-items": {
    level: "error",
    title: "An array has no items",
    clients: ["VS Code"],
    fix: "Give every array the schema of its elements, at every depth.",
  },
  "schema-untyped": {
    level: "warning",
    title: "An argument has no type",
    clients: ["Gemini CLI", "clients on OpenAI's API"],
    fix: "Give it a type, or an anyOf whose branches all have one.",
    sdks: {
      typescript: "Replace z.any() and z.unknown().",
      python: "Annotate every parameter, and not with Any.",
      go: "Replace fields of type any.",
      csharp: "Replace parameters of type object and JsonElement.",
    },
  },
  "schema-property-name": {
    level: "error",
    title: "An argument's name does not suit every client",
    clients: claude,
    fix: "Use 1 to 64 letters, digits, _ and -, and map it to the real name in the tool's code.",
  },
  "schema-format": {
    level: "info",
    title: "A string has a format that Gemini has refused",
    clients: ["Gemini CLI (older versions)"],
    fix: "If the tool goes missing there, move the format into the description.",
  },
  "schema-dialect": {
    level: "warning",
    title: "An output schema is labelled with an older draft",
    clients: ["Claude Code (older versions)"],
    fix: "Label it 2020-12, or leave $schema out.",
    sdks: {
      typescript:
        "Move to @modelcontextprotocol/server 2. fastmcp 4.20 adds the label itself: pass --ignore schema-dialect.",
    },
  },
} satisfies Record<string, RuleText>;

export const designRules = {
  "no-description": {
    level: "warning",
    title: "A tool has no description",
    fix: "Say what it does and when to use it: the model has nothing else to choose by.",
  },
  "no-annotations": {
    level: "warning",
    title: "A tool does not say whether it changes anything",
    fix: "Set readOnlyHint, or destructiveHint and idempotentHint. Without them clients assume the worst.",
    sdks: {
      typescript: "Pass annotations to registerTool, or to fastmcp's addTool.",
      python:
        'FastMCP: @server.tool(annotations={"readOnlyHint": True}). MCPServer: @server.tool(annotations=ToolAnnotations(read_only_hint=True)).',
      go: "Set Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true} on the mcp.Tool.",
      csharp: "Write [McpServerTool(ReadOnly = true)].",
    },
  },
  "unsafe-retry": {
    level: "warning",
    title: "A tool changes things, is not idempotent and takes no key",
    fix: "A call that timed out is sent again. Take an idempotency_key and replay the first result, or set readOnlyHint or idempotentHint if a repeat is harmless.",
  },
  "unstable-order": {
    level: "warning",
    title: "The order of the tools changes between lists",
    fix: "Sort them, or keep the order of registration. Each change empties the model's prompt cache.",
  },
  "list-size": {
    level: "warning",
    title: "The tool list takes much of a model's context",
    fix: "Trim the largest schemas and descriptions, or list fewer tools.",
  },
} satisfies Record<string, RuleText>;

export const callRules = {
  "call-failed": {
    level: "error",
    title: "The call failed",
    fix: "Check --call and --arguments. Work that takes over a minute should return an id that the model can poll.",
  },
  "result-size": {
    level: "warning",
    title: "A result is over 40,000 characters, and may be cut",
    clients: ["Gemini CLI", "Codex", "Claude Code (over 25,000 tokens)"],
    fix: "Give the tool a default limit and a cursor.",
  },
  "result-schema": {
    level: "error",
    title: "A result does not fit the tool's output schema, so the model gets an error",
    clients: ["Claude Code", "Gemini CLI"],
    fix: "Send structuredContent that fits, or list no outputSchema.",
  },
  "result-no-text": {
    level: "warning",
    title: "A result has structuredContent and no text, so the model misses the data",
    clients: ["Gemini CLI"],
    fix: "Send the same JSON in a text block too.",
  },
  "result-text-dropped": {
    level: "warning",
    title: "A result's text says more than its structuredContent, and the model gets only that",
    clients: ["Claude Code", "Codex", "VS Code"],
    fix: "Put all that the model must know in structuredContent too, in a field that the output schema allows.",
  },
  "result-media-dropped": {
    level: "warning",
    title: "An image, a file or a link beside structuredContent does not reach the model",
    clients: ["Codex"],
    fix: "List no outputSchema for this tool, send no structuredContent, and put the JSON in a text block.",
    sdks: {
      typescript:
        "Take outputSchema out of registerTool or addTool. With defineTool, set media: true.",
      python:
        "Return [text, Image(…)], from a tool with output_schema=None (FastMCP) or structured_output=False (MCPServer).",
      go: "Make the handler's output type any, return nil for it, and fill Content.",
    },
  },
  "question-unasked": {
    level: "warning",
    title: "A question has no required field, and can be accepted without the user",
    clients: ["Codex (with full access and no approvals)"],
    fix: "Give the form a required field, such as a boolean named confirm, and check its value.",
  },
} satisfies Record<string, RuleText>;
