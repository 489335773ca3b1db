// One export line for each resource: `mcp-gen add-resource` writes them.
