// One export line for each prompt: `mcp-gen add-prompt` writes them.
