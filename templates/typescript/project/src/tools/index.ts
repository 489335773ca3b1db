// One export line for each tool: `mcp-gen add-tool` writes them.
