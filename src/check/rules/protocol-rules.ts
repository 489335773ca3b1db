import type { RuleText } from "./rule-text.js";

const goStateless = "Pass &mcp.StreamableHTTPOptions{Stateless: true} to NewStreamableHTTPHandler.";
const csharpStateless =
  "Use WithHttpTransport(o => o.SessionMode = HttpServerSessionMode.Stateless).";
const stateless = {
  typescript: "Serve through createMcpHandler(factory).",
  go: goStateless,
  csharp: csharpStateless,
};

export const connectionRules = {
  "no-answer": {
    level: "error",
    title: "The server does not answer",
    fix: "A stdio server must read stdin, and write and flush each reply as one line. Check a server that listens on a port with --url. If it is only slow, raise --timeout.",
  },
  "not-mcp": {
    level: "error",
    title: "The server refuses both ways of opening a conversation",
    fix: "Check the command, or the URL's path, which is usually /mcp. A server on the old HTTP+SSE transport (/sse) must move to Streamable HTTP.",
  },
  "output-flood": {
    level: "error",
    title: "The server sends more than a client can take",
    fix: "Look for a loop that sends notifications or logs, or for a huge or endlessly nested value.",
  },
  "list-failed": {
    level: "error",
    title: "The tools cannot be listed",
    fix: "tools/list must give { tools: [{ name, inputSchema }] }. One tool whose schema cannot be written as JSON Schema fails the whole list.",
    sdks: { typescript: "Look for z.date(), z.bigint() or z.custom() in a schema." },
  },
  "endless-pages": {
    level: "error",
    title: "The tool list has no last page",
    fix: "Go on from the cursor that was sent, and leave nextCursor out of the last page.",
  },
} satisfies Record<string, RuleText>;

export const eraRules = {
  "legacy-only": {
    level: "error",
    title: "Clients that speak only revision 2026-07-28 cannot connect",
    fix: "Serve both eras. Clients that fall back to initialize work as it is.",
    sdks: {
      typescript:
        "With @modelcontextprotocol/server 2, use serveStdio(factory) or createMcpHandler(factory) in place of server.connect(transport). fastmcp 4.20 is built on SDK 1 and cannot serve both: pass --ignore legacy-only.",
      python: "Use mcp 2 (MCPServer) or fastmcp 4, which serve both.",
      go: `Use go-sdk 1.7 or later. Over HTTP: ${goStateless}`,
      csharp: `Update the SDK. Over HTTP: ${csharpStateless}`,
    },
  },
  "modern-only": {
    level: "error",
    title: "Clients that open with initialize cannot connect",
    fix: "Serve both eras. If you refuse older clients on purpose, pass --ignore modern-only.",
    sdks: { typescript: 'Remove legacy: "reject" from serveStdio or createMcpHandler.' },
  },
  "era-mismatch": {
    level: "warning",
    title: "The two eras list different tools",
    fix: "Register the tools in one function that serves both eras.",
  },
} satisfies Record<string, RuleText>;

export const stdioRules = {
  "stdio-not-found": {
    level: "error",
    title: "The command cannot be started",
    fix: "Give the program and its arguments as separate words after --. EACCES means that it is not executable: name its interpreter, or use chmod +x. In a client's config use the program's absolute path: desktop apps lack your shell's PATH.",
  },
  "stdio-crash": {
    level: "error",
    title: "The server ends while its client is connected",
    fix: "Mend what its stderr reports. If that is empty, see that the program waits on its transport until stdin closes.",
  },
  "stdio-noise": {
    level: "error",
    title: "stdout carries text that is not JSON-RPC",
    fix: "Send logs and banners to stderr, those of libraries and launchers too.",
    sdks: {
      typescript:
        "Use console.error, give dotenv { quiet: true }, and start with node, not npm run.",
      python: "Use logging or print(…, file=sys.stderr), not a plain print.",
      go: "Use the log package or fmt.Fprintln(os.Stderr, …), not fmt.Println.",
      csharp:
        "Use builder.Logging.AddConsole(o => o.LogToStandardErrorThreshold = LogLevel.Trace), and no Console.WriteLine.",
    },
  },
  "stdio-slow-start": {
    level: "warning",
    title: "The server takes over 10 s to start",
    clients: ["Codex (older versions)", "Claude Code (over 30 s)"],
    fix: "Start a built program, not npx, go run or dotnet run, and open slow connections on first use.",
  },
  "stdio-cwd": {
    level: "warning",
    title: "The server fails when started from another folder",
    clients: ["Claude Desktop", "any client with a per-user config"],
    fix: "Find files from the program's own location, and use no launcher that looks for a project in the working directory.",
    sdks: {
      typescript: 'Use new URL("../file", import.meta.url).',
      python: 'Use Path(__file__).parent / "file", and give uv run its --directory.',
      go: "Use go:embed or os.Executable().",
      csharp: "Use AppContext.BaseDirectory, as the host's ContentRootPath too.",
    },
  },
  "stdio-lingers": {
    level: "warning",
    title: "The server lives on after stdin closes",
    fix: "Exit at the end of stdin, or a process stays behind whenever a client dies.",
    sdks: {
      typescript: 'Close timers and pools in process.stdin.on("end", …), or exit there.',
      python: "End on server.run(), and start threads with daemon=True.",
      go: "Return from main when server.Run returns.",
      csharp: "End on await host.RunAsync(), and let hosted services honour their stopping token.",
    },
  },
} satisfies Record<string, RuleText>;

const metadataSdks = {
  typescript: "Use oauthMetadataResponse, and requireBearerAuth with resourceMetadataUrl.",
  python:
    "FastMCP: wrap the verifier in RemoteAuthProvider(verifier, authorization_servers=[…], base_url=ORIGIN). MCPServer: pass auth=AuthSettings(issuer_url=…, resource_server_url=URL).",
  go: "Use auth.ProtectedResourceMetadataHandler, and set ResourceMetadataURL for RequireBearerToken.",
  csharp: "Set ResourceMetadata in AddAuthentication().AddMcp(…).",
};

const pythonGuards =
  "FastMCP: pass host_origin_protection=True to run. MCPServer: leave enable_dns_rebinding_protection on, and off loopback pass transport_security=TransportSecuritySettings(allowed_hosts=[…], allowed_origins=[…]) to run.";

export const httpRules = {
  "http-unreachable": {
    level: "error",
    title: "The server cannot be reached",
    fix: "Start it, and check the URL's scheme, host and port. For a private certificate, set NODE_EXTRA_CA_CERTS.",
  },
  "http-unauthorized": {
    level: "error",
    title: "The server refuses this client, so its tools were not checked",
    fix: 'Pass a token that it accepts: --header "Authorization: Bearer TOKEN".',
  },
  "http-foreign-host": {
    level: "error",
    title: "A foreign Host header is accepted",
    fix: "Refuse host names that are not yours, or a web page can reach this local server by DNS rebinding.",
    sdks: {
      typescript: "Call hostHeaderValidationResponse before the handler.",
      python: pythonGuards,
      go: "Update the SDK, and leave DisableLocalhostProtection false.",
      csharp: 'Set "AllowedHosts": "localhost;127.0.0.1;[::1]" in appsettings.json.',
    },
  },
  "http-foreign-origin": {
    level: "error",
    title: "A foreign Origin header is accepted",
    fix: "Answer 403 to an Origin that you do not know, as the specification requires.",
    sdks: {
      typescript: "Call originValidationResponse before the handler.",
      python: pythonGuards,
      go: "Wrap the handler in http.NewCrossOriginProtection().Handler(…).",
      csharp: "Check Origin in a middleware before MapMcp: a CORS policy alone refuses nothing.",
    },
  },
  "http-wildcard-cors": {
    level: "warning",
    title: "CORS lets any web page read the answers",
    fix: "List the origins that need it, or turn CORS off: only clients in a browser use it.",
  },
  "http-session-id": {
    level: "warning",
    title: "A modern request is given a session id",
    fix: "Revision 2026-07-28 has no sessions. Keep state behind ids that tools take as arguments.",
    sdks: stateless,
  },
  "http-methods": {
    level: "warning",
    title: "A modern-only server does not answer GET and DELETE with 405",
    fix: "Send 405, which tells older clients that there is no stream and no session.",
    sdks: stateless,
  },
  "http-version-header": {
    level: "error",
    title: "A legacy request without MCP-Protocol-Version is refused",
    clients: ["Gemini CLI"],
    fix: "When that header is absent, take the session's version, or else 2025-03-26.",
  },
  "http-auth-metadata": {
    level: "error",
    title: "A 401 does not lead to the metadata that sign-in needs",
    fix: 'Serve { resource, authorization_servers } at /.well-known/oauth-protected-resource/PATH, and name it in WWW-Authenticate: Bearer resource_metadata="URL". A server with fixed tokens needs none: check it with --header.',
    sdks: metadataSdks,
  },
  "http-auth-resource": {
    level: "error",
    title: "The OAuth metadata names another resource",
    fix: "Make its resource the very URL that clients use, with the same path and last slash. Behind a proxy, check the public URL.",
    sdks: metadataSdks,
  },
} satisfies Record<string, RuleText>;

export const errorRules = {
  "unknown-tool-code": {
    level: "warning",
    title: "An unknown tool does not give error -32602",
    fix: "Send a JSON-RPC error with that code. isError is for a tool that exists and failed.",
    sdks: {
      typescript:
        "McpServer does so in @modelcontextprotocol/server 2. fastmcp 4.20 sends -32601 itself: pass --ignore unknown-tool-code.",
      python: "fastmcp 4.2 and mcp 2.4 send isError themselves. Pass --ignore unknown-tool-code.",
    },
  },
  "unsupported-version-code": {
    level: "warning",
    title: "An unsupported protocol version does not give error -32022",
    fix: "Send that code with data.supported, over HTTP with status 400, so that a client can choose another version.",
  },
  "missing-meta-code": {
    level: "warning",
    title: "A request that lacks required _meta does not give error -32602",
    fix: "Send that code, over HTTP with status 400, when a modern request lacks its version or the client's capabilities.",
  },
} satisfies Record<string, RuleText>;
