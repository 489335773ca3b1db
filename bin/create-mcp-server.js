#!/usr/bin/env node
require("../dist/create-mcp-server.cjs");
