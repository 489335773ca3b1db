import { StartupError } from "../api/errors.js";
import { setting } from "./credentials.js";

export interface Server {
  name: string;
  baseUrl: { setting: string; default: string };
  credentials?: object;
}

const mainServers: Server[] = [];

/**
 * Gives the function that reads a server's URL. A file in src/apis defines its API's main server
 * first. The others have the same name and credentials, and a setting that extends the main one's.
 * While the main server is moved, say to a sandbox, they move along, so that none is left in
 * production. Their own settings win.
 */
export function baseUrlReader(server: Server): () => string {
  const main = mainServers.find((each) => belongsTo(server, each));
  if (!main) mainServers.push(server);

  return () => {
    const own = currentUrl(server);
    if (!main || setting(server.baseUrl.setting)) return own;
    const [from, to] = [checked(main.baseUrl.default, main), currentUrl(main)];
    if (from === to) return own;
    // From /v1 to /sandbox/v1, the API's root becomes /sandbox.
    const root = to.endsWith(pathOf(from)) ? to.slice(0, to.length - pathOf(from).length) : to;
    return root + pathOf(own);
  };
}

function belongsTo(server: Server, main: Server): boolean {
  return (
    server.name === main.name &&
    server.credentials === main.credentials &&
    server.baseUrl.setting !== main.baseUrl.setting &&
    server.baseUrl.setting.startsWith(main.baseUrl.setting.replace(/BASE_URL$/, ""))
  );
}

const pathOf = (url: string): string => new URL(url).pathname.replace(/\/$/, "");

const currentUrl = (server: Server): string =>
  checked(setting(server.baseUrl.setting) || server.baseUrl.default, server);

function checked(text: string, { baseUrl }: Server): string {
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (url && url.href === url.origin + url.pathname) return url.href.replace(/\/+$/, "");
  throw new StartupError(
    `${baseUrl.setting} must be an http or https URL with no password or query, such as https://api.example.com/v1.`,
  );
}
