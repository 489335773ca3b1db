#!/usr/bin/env node
require("../dist/mcp-gen.cjs");
