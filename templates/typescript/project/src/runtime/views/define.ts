import type { McpUiResourceMeta } from "@modelcontextprotocol/ext-apps";

/** Beside these, it takes what MCP Apps lets a page ask of its host, such as `csp`. */
export interface ViewDefinition extends McpUiResourceMeta {
  title?: string;
  description: string;
}

/** Make the result the default export of src/views/NAME/view.ts. */
export function defineView(definition: ViewDefinition): ViewDefinition {
  return definition;
}
