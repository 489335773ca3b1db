import { type Answers, hasDatabase } from "../../../core/answers.js";
import { UsageError } from "../../../core/errors.js";
import { jsonText, parseObject } from "../../../core/json.js";

const schema = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const maxDescription = 100;

const required = (name: string, description: string, isSecret: boolean) => ({
  name,
  description,
  isRequired: true,
  isSecret,
});

const loginSettings = [
  required("MCP_LOGIN_PROVIDER", "github, google or an OpenID Connect issuer's URL", false),
  required("MCP_LOGIN_CLIENT_ID", "The app that is registered at the provider", false),
  required("MCP_LOGIN_CLIENT_SECRET", "That app's secret", true),
  required("MCP_LOGIN_ALLOW", "Who may sign in: addresses, @domain, user ids or *", false),
  required("MCP_SECRET", "32 or more random characters", true),
];

/** The settings that whoever runs the package must give, since .env is not published. */
function settings({ transport, store, auth }: Answers): object[] {
  const http = transport === "http";
  return [
    hasDatabase({ store }) &&
      required("MCP_STORE_URL", `The ${store}:// URL of the server's database`, true),
    http && auth === "token" && required("MCP_AUTH_TOKENS", "user:token,user:token", true),
    http && auth === "oauth" && required("MCP_OAUTH_ISSUER", "The authorization server", false),
    http && auth === "oauth" && required("MCP_PUBLIC_URL", "The URL that clients use", false),
    ...(http && auth === "login" ? loginSettings : []),
  ].filter((setting) => setting !== false);
}

/** The MCP Registry's description of the npm package that a package.json declares. */
export function serverJson(answers: Answers, manifestText: string): string {
  const { name = answers.packageName, version = "0.1.0" } = parseObject(
    "package.json",
    manifestText,
  );
  const { registryName, description, transport, auth } = answers;
  // JSON Schema counts code points.
  const { length } = [...description];
  if (length > maxDescription) {
    throw new UsageError(
      `The MCP Registry takes a description of at most ${maxDescription} characters, and this one has ${length}. Pass a shorter --description.`,
    );
  }
  const http = {
    type: "streamable-http",
    url: "http://127.0.0.1:3000/mcp",
    ...(auth === "token" && { headers: [required("Authorization", "Bearer TOKEN", true)] }),
  };
  const environmentVariables = settings(answers);
  const json = {
    $schema: schema,
    name: registryName,
    description,
    version,
    packages: [
      {
        registryType: "npm",
        identifier: name,
        version,
        transport: transport === "http" ? http : { type: "stdio" },
        ...(environmentVariables.length > 0 && { environmentVariables }),
      },
    ],
  };
  return jsonText(json);
}
