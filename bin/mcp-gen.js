#!/usr/bin/env node
import "../dist/mcp-gen.js";
