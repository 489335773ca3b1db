import { envFileOf } from "../../../core/answers.js";
import {
  type ApiSpec,
  type ApiTool,
  type CredentialSpec,
  settingsOf,
} from "../../../core/api-spec.js";
import { UsageError } from "../../../core/errors.js";
import { type Project, requireSameVersion } from "../../../project/project.js";
import { literal, render } from "../../../core/render.js";
import { plainText, styledLike } from "../../../core/text.js";
import type { ApiFile } from "../../../openapi/destination.js";
import { readTemplate } from "../../../system/own-package.js";
import { getEnv } from "../../../project/env.js";
import { type ApiSource, readApiSource } from "./api-file.js";
import { formatSource } from "../format.js";
import { fileStem, identifier } from "../identifiers.js";
import { addItem, hasItem, renderItem, takesKey } from "../items.js";
import { helperNames, requestSource } from "./request.js";
import { listCredentials } from "../server-json/edit.js";
import { addUpstream } from "../sync.js";
import { sampleObject, zodInput } from "../zod.js";

const BATCH = 32;

export const apiPath = (apiName: string): string => `src/apis/${fileStem(apiName)}.ts`;
const variableOf = (server: string): string => identifier(`${server}_api`);
const template = (name: string): string => readTemplate(`typescript/items/${name}.hbs`);

/** Whether a new tool may not have this name. */
export const isTaken = (project: Project, name: string, servers: string[]): boolean =>
  helperNames.includes(name) ||
  servers.some((server) => name === `${server}_api`) ||
  hasItem(project, name);

/** An import asks about the same text once for each of its tools. */
const parsed = new WeakMap<Project, { text: string; source: ApiSource }>();

function sourceOf(project: Project, path: string): ApiSource | undefined {
  const text = project.files.read(path);
  if (text === undefined) return undefined;
  if (parsed.get(project)?.text !== text) {
    parsed.set(project, { text, source: readApiSource(path, plainText(text)) });
  }
  return parsed.get(project)!.source;
}

export function readApiFile(project: Project, apiName: string): ApiFile | undefined {
  const path = apiPath(apiName);
  const source = sourceOf(project, path);
  if (!source) return undefined;
  const { setting, url: fallback } = source.baseUrl;
  const urls = [fallback, setting && getEnv(project, setting)];
  return { path, setting, urls: urls.flatMap((url) => url?.replace(/\/+$/, "") || []) };
}

function credentialLine({ id, ...credential }: CredentialSpec): string {
  const fields = Object.entries(credential).map(([key, value]) => `${key}: ${literal(value)}`);
  return `${identifier(id)}: { ${fields.join(", ")} },`;
}

/** The members of `defineApi` that --credential and --header give, by name. */
function additionLines({ signIn, headers, idempotencyHeader }: ApiSpec): Map<string, string> {
  const values = {
    signIn: signIn.length > 0 && signIn.map(identifier),
    headers: Object.keys(headers).length > 0 && headers,
    idempotencyHeader,
  };
  const given = Object.entries(values).filter(([, value]) => value);
  return new Map(given.map(([key, value]) => [key, `${key}: ${literal(value)},`]));
}

/** Puts what a later import's --credential and --header give into the API's file, which exists. */
export async function extendApiFile(
  project: Project,
  api: ApiSpec,
  members: string[],
): Promise<void> {
  requireSameVersion(project);
  const path = apiPath(api.name);
  const before = project.files.read(path)!;
  const source = sourceOf(project, path)!;
  const lines = members.map((member) => additionLines(api).get(member)!);
  const credentials = api.credentials
    .filter(({ id }) => members.includes("signIn") && api.signIn.includes(id))
    .filter(({ id }) => !source.has(identifier(id)))
    .map(credentialLine);
  const extended = source.extended(credentials, lines);
  if (extended === undefined || members.some(source.hasOption)) {
    const also =
      credentials.length > 0 ? `\nAnd in its credentials:\n${credentials.join("\n")}` : "";
    throw new UsageError(
      `${path} is yours, and an import replaces nothing in it. Import without --credential and --header, and put this in each defineApi yourself:\n${lines.join("\n")}${also}`,
    );
  }
  project.files.write(path, styledLike(before, await formatSource(path, extended)));
  listSettings(project, api);
}

/** What the user must add to their API file before this tool can compile, if anything. */
export function lackingFor(
  project: Project,
  api: ApiSpec,
  { request }: ApiTool,
): string | undefined {
  const path = apiPath(api.name);
  const has = sourceOf(project, path)?.has;
  if (!has) return undefined;
  const server = api.servers.find(({ name }) => name === request.server)!;
  if (!has(variableOf(server.name))) {
    return `it calls another server; in ${path}, export ${variableOf(server.name)} for ${server.url} and import again`;
  }
  const missing = api.credentials.find(
    ({ id }) => request.credentials.includes(id) && !has(identifier(id)),
  );
  return (
    missing &&
    `it needs a new credential; in ${path}, add ${credentialLine(missing)} to the credentials of defineApi and import again`
  );
}

/** Adds the tools, one file that tests them all, and what is missing of the API's own files. */
export async function addApiTools(project: Project, api: ApiSpec, tools: ApiTool[]): Promise<void> {
  requireSameVersion(project);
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

function apiToolItem(api: ApiSpec, tool: ApiTool) {
  const { spec, request } = tool;
  const helpers = new Set<string>();
  const data = {
    name: spec.name,
    description: spec.description,
    effect: spec.effect,
    api: variableOf(request.server),
    apiFile: fileStem(api.name),
    input: zodInput(tool, helpers),
    request: requestSource(request, spec, helpers),
    helpers: [...helpers].sort().join(", "),
  };
  return renderItem("api-tool", "src/tools", data, { tested: false });
}

async function addApiFile({ files }: Project, api: ApiSpec): Promise<void> {
  const path = apiPath(api.name);
  if (files.read(path) !== undefined) return;
  const text = render(template("api.ts"), {
    title: api.title,
    credentials: api.credentials.map(credentialLine),
    additions: [...additionLines(api).values()],
    servers: api.servers.map((server) => ({ ...server, variable: variableOf(server.name) })),
  });
  files.create(path, await formatSource(path, text));
}

function listSettings(project: Project, api: ApiSpec): void {
  listInEnvExample(project, api);
  const description = `A credential for ${api.title}.`;
  const settings = api.credentials.flatMap((credential) =>
    settingsOf(credential).map((name) => ({
      name,
      description,
      isRequired: credential.required ?? false,
    })),
  );
  listCredentials(project, settings);
}

function listInEnvExample({ files, answers }: Project, api: ApiSpec): void {
  const path = `${envFileOf(answers)}.example`;
  const before = files.read(path) ?? "";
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
  files.write(path, styledLike(before, `${plainText(before).trimEnd()}\n\n${block}\n`.trimStart()));
}

/** Each test file loads every tool, so a file for each of 200 tools would take minutes. */
async function addTest({ files }: Project, api: ApiSpec, tools: ApiTool[]): Promise<void> {
  const pathOf = (n: number) => `test/apis/${fileStem(api.name)}${n > 1 ? `.${n}` : ""}.test.ts`;
  let n = 1;
  while (files.read(pathOf(n)) !== undefined) n++;
  const text = render(template("api.test.ts"), {
    calls: Object.fromEntries(
      tools.map(({ spec, request }) => {
        const key = takesKey(spec.effect) && { idempotency_key: "test-key-1" };
        return [
          spec.name,
          [`${request.method} ${request.path}`, { ...sampleObject(spec.input), ...key }],
        ];
      }),
    ),
  });
  files.create(pathOf(n), await formatSource(pathOf(n), text));
}
