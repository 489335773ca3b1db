import {
  type ApiSpec,
  type ApiTool,
  type CredentialSpec,
  settingsOf,
} from "../../core/api-spec.js";
import type { Project } from "../../core/project.js";
import { literal, render } from "../../core/render.js";
import { plainText, styledLike } from "../../core/text.js";
import { readTemplate } from "../../system/own-package.js";
import { formatSource } from "./format.js";
import { fileStem, identifier } from "./identifiers.js";
import { addItem, hasItem, takesKey, toolItem } from "./items.js";
import { helperNames, requestSource } from "./openapi-request.js";
import { addUpstream } from "./sync.js";
import { sampleObject } from "./zod.js";

const BATCH = 32;

export const apiPath = (apiName: string): string => `src/apis/${fileStem(apiName)}.ts`;
const variableOf = (server: string): string => identifier(`${server}_api`);
const template = (name: string): string => readTemplate(`typescript/items/${name}.hbs`);

/** Whether a new tool may not have this name. */
export const isTaken = (project: Project, name: string, servers: string[]): boolean =>
  helperNames.includes(name) ||
  servers.some((server) => name === `${server}_api`) ||
  hasItem(project, name);

function credentialLine({ id, ...credential }: CredentialSpec): string {
  const fields = Object.entries(credential).map(([key, value]) => `${key}: ${literal(value)}`);
  return `${identifier(id)}: { ${fields.join(", ")} },`;
}

/** What the user must add to their API file before this tool can compile, if anything. */
export function lackingFor(
  project: Project,
  api: ApiSpec,
  { request }: ApiTool,
): string | undefined {
  const path = apiPath(api.name);
  const text = project.files.read(path);
  if (text === undefined) return undefined;
  const has = (word: string) => new RegExp(`\\b${word}["']?\\s*[:=,}]`).test(text);
  const server = api.servers.find(({ name }) => name === request.server)!;
  if (!has(variableOf(server.name))) {
    return `it calls another server; in ${path}, export ${variableOf(server.name)} for ${server.url} and import again`;
  }
  const missing = api.credentials.find(
    ({ id }) => request.auth.flat().includes(id) && !has(identifier(id)),
  );
  return (
    missing &&
    `it needs a new credential; in ${path}, add ${credentialLine(missing)} and import again`
  );
}

/** Adds the tools, one file that tests them all, and what is missing of the API's own files. */
export async function addApiTools(project: Project, api: ApiSpec, tools: ApiTool[]): Promise<void> {
  await addUpstream(project);
  await addApiFile(project, api);
  listSettings(project, api);
  // The formatter works on other threads; in batches, its memory stays small.
  for (let start = 0; start < tools.length; start += BATCH) {
    const items = tools.slice(start, start + BATCH).map((tool) => apiToolItem(api, tool));
    for (const item of await Promise.all(items)) addItem(project, item);
  }
  await addTest(project, api, tools);
}

function apiToolItem(api: ApiSpec, { spec, request }: ApiTool) {
  const variable = variableOf(request.server);
  const { source, helpers } = requestSource(request);
  const imports = [
    ...(helpers.length > 0
      ? [`import { ${helpers.join(", ")} } from "../runtime/upstream/index.js";`]
      : []),
    `import { ${variable} } from "../apis/${fileStem(api.name)}.js";`,
  ];
  return toolItem(spec, {
    imports: imports.join("\n"),
    body: `return ${variable}.call(ctx, ${source});`,
    tested: false,
  });
}

async function addApiFile({ files }: Project, api: ApiSpec): Promise<void> {
  const path = apiPath(api.name);
  if (files.read(path) !== undefined) return;
  const text = render(template("api.ts"), {
    title: api.title,
    credentials: api.credentials.map(credentialLine),
    servers: api.servers.map((server) => ({ ...server, variable: variableOf(server.name) })),
  });
  files.create(path, await formatSource(path, text));
}

function listSettings({ files }: Project, api: ApiSpec): void {
  const before = files.read(".env.example") ?? "";
  const lines = new Map([
    ...api.servers.map(({ setting, url }) => [setting, `# ${setting}=${url}`] as const),
    ...api.credentials.flatMap(settingsOf).map((setting) => [setting, `${setting}=`] as const),
  ]);
  const missing = [...lines].filter(([setting]) => !new RegExp(`\\b${setting}\\s*=`).test(before));
  if (missing.length === 0) return;
  const block = [
    `# ${api.title}: see ${apiPath(api.name)}.`,
    ...missing.map(([, line]) => line),
  ].join("\n");
  files.write(
    ".env.example",
    styledLike(before, `${plainText(before).trimEnd()}\n\n${block}\n`.trimStart()),
  );
}

/** Each test file loads every tool, so a file for each of 200 tools would take minutes. */
async function addTest({ files }: Project, api: ApiSpec, tools: ApiTool[]): Promise<void> {
  const pathOf = (n: number) => `test/apis/${fileStem(api.name)}${n > 1 ? `.${n}` : ""}.test.ts`;
  let n = 1;
  while (files.read(pathOf(n)) !== undefined) n++;
  const text = render(template("api.test.ts"), {
    baseUrls: api.servers.map(({ setting }) => setting),
    secrets: [...new Set(api.credentials.flatMap(settingsOf))],
    calls: tools.map(({ spec, request }) => [
      spec.name,
      `${request.method} ${request.path}`,
      {
        ...sampleObject(spec.input),
        ...(takesKey(spec.effect) && { idempotency_key: "test-key-1" }),
      },
    ]),
  });
  files.create(pathOf(n), await formatSource(pathOf(n), text));
}
