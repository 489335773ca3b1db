import { settingsOf } from "../core/api-spec.js";
import { UsageError } from "../core/errors.js";
import { maxToolNameLength, reservedToolNames } from "../core/names.js";
import type { Project } from "../core/project.js";
import type { Effect } from "../core/tool-spec.js";
import { catalogueOf, type Entry, titleOf } from "../openapi/catalogue.js";
import { readDocument } from "../openapi/document.js";
import { apiNameFrom, checkApiName } from "../openapi/names.js";
import { listOperations, type Skipped } from "../openapi/operations.js";
import { printable } from "../openapi/prose.js";
import { readRecord, writeRecord } from "../openapi/record.js";
import { COMFORTABLE_TOOLS, costOf, describeTags, select, tokensOf } from "../openapi/select.js";
import { checkBaseUrl, listServers, mainServer, serverUrl } from "../openapi/servers.js";
import { getEnv } from "../targets/typescript/env.js";
import { hasItem } from "../targets/typescript/items.js";
import { addApiTools, apiPath, isTaken, lackingFor } from "../targets/typescript/openapi.js";

export interface ImportOptions {
  source: string;
  baseUrl?: string;
  tag?: string[];
  operation?: string[];
  all?: boolean;
  apiName?: string;
  allowRef?: string[];
}

/** What a terminal can ask in place of a flag. */
export interface ImportQuestions {
  baseUrl(): Promise<string>;
  tools(entries: Entry[]): Promise<Entry[]>;
}

export interface ImportReport {
  api: string;
  /** Absent if no tool was added. */
  file?: string;
  baseUrl?: string;
  /** The settings that hold the credentials of the new tools. */
  settings: string[];
  added: { name: string; operation: string; effect: Effect; renamedFrom?: string }[];
  /** Chosen, but imported before. */
  existing: { name: string; operation: string }[];
  skipped: Skipped[];
  tokens: number;
  notes: string[];
}

/** Adds a document's operations to a project, in memory. */
export async function importOpenApi(
  project: Project,
  options: ImportOptions,
  ask?: ImportQuestions,
): Promise<ImportReport> {
  const { tag: tags = [], operation: operations = [], all = false } = options;
  const given = options.baseUrl === undefined ? undefined : checkBaseUrl(options.baseUrl);
  const document = await readDocument(options.source, options.allowRef);
  const apiName =
    options.apiName === undefined ? apiNameFrom(titleOf(document)) : checkApiName(options.apiName);
  const report: ImportReport = {
    api: apiName,
    settings: [],
    added: [],
    existing: [],
    skipped: [],
    tokens: 0,
    notes: [],
  };
  const { found, skipped: unreadable } = listOperations(document);
  if (found.length === 0) {
    if (unreadable.some(({ operation }) => !operation.startsWith("webhook ")))
      throw nothingImported(unreadable);
    return { ...report, skipped: unreadable, notes: ["The document has no operations to call."] };
  }

  const server = mainServer(document, found);
  const record = readRecord(project, apiName);
  const hasFile = project.files.read(apiPath(apiName)) !== undefined;
  if (hasFile && options.apiName === undefined && record?.server !== server) {
    throw new UsageError(
      `${apiPath(apiName)} was not made for this document's server. Add --api-name ${apiName} if it is the same API, or give this one another name.`,
    );
  }
  let baseUrl = given ?? (hasFile && record ? checkBaseUrl(record.baseUrl) : undefined);
  if (!serverUrl(document, server, baseUrl)) {
    if (!ask || baseUrl)
      throw new UsageError(
        `The document gives no whole URL for the API (its server is "${server}"). Give one with --base-url URL.`,
      );
    baseUrl = checkBaseUrl(await ask.baseUrl());
  }

  const servers = listServers(document, found, apiName, baseUrl);
  const serverNames = [...servers.values()].map(({ name }) => name);
  const known = new Map(
    Object.entries(record?.tools ?? {}).filter(([, name]) => hasItem(project, name)),
  );
  const whole = catalogueOf(document, found, {
    apiName,
    servers,
    known,
    maxLength: maxToolNameLength(project.answers.serverName),
    isTaken: (name) => reservedToolNames.includes(name) || isTaken(project, name, serverNames),
  });
  const { api, entries, failures } = select(
    { ...whole, failures: [...unreadable, ...whole.failures] },
    { tags, operations, all },
  );
  if (entries.length === 0) throw nothingImported(failures);

  let fresh = entries.filter(({ operation }) => !known.has(operation));
  if (!all && tags.length + operations.length === 0) {
    if (ask && fresh.length > 0) fresh = await ask.tools(fresh);
    else if (fresh.length > COMFORTABLE_TOOLS) throw tooMany(fresh);
  }
  report.skipped = failures.map(({ operation, reason }) => ({ operation, reason }));
  report.existing = entries
    .filter(({ operation }) => known.has(operation))
    .map(({ spec, operation }) => ({ name: spec.name, operation }));
  const tools = fresh.filter((tool) => {
    const reason = lackingFor(project, api, tool);
    if (reason) report.skipped.push({ operation: tool.operation, reason });
    return !reason;
  });

  const main = api.servers[0]!;
  if (hasFile && given && main.url !== record?.baseUrl) {
    report.notes.push(
      `${apiPath(apiName)} keeps its base URL. To call ${main.url}, set ${main.setting} in .env.`,
    );
  }
  if (tools.length === 0) return report;
  await addApiTools(project, api, tools);
  const names = tools.map(({ operation, spec }) => [operation, spec.name] as const);
  writeRecord(project, apiName, {
    server,
    baseUrl: (hasFile && record?.baseUrl) || main.url,
    tools: Object.fromEntries([...known, ...names]),
  });

  if (whole.guessedSecrets.length > 0) {
    report.notes.push(
      `These parameters look like credentials, so they are not arguments: ${whole.guessedSecrets.join(", ")}.`,
    );
  }
  if (known.size + tools.length > COMFORTABLE_TOOLS) {
    report.notes.push(
      `Models choose best among at most ${COMFORTABLE_TOOLS} tools, and some clients take only 128.`,
    );
  }
  // The document chose these hosts and names, so say what goes where.
  for (const { name, url, setting } of hasFile ? [] : api.servers.slice(1)) {
    if (url !== main.url && tools.some(({ request }) => request.server === name))
      report.notes.push(`Some tools call ${url} instead (${setting}).`);
  }
  const needed = new Set(tools.flatMap(({ request }) => request.auth.flat()));
  const settings = [
    ...new Set(api.credentials.filter(({ id }) => needed.has(id)).flatMap(settingsOf)),
  ];
  for (const setting of hasFile ? [] : settings) {
    const place = process.env[setting] ? "your environment" : getEnv(project, setting) && ".env";
    if (!place) continue;
    report.notes.push(
      `${setting} is already set in ${place}. If it is not meant for this API, rename it in ${apiPath(apiName)}.`,
    );
  }
  return {
    ...report,
    file: apiPath(apiName),
    baseUrl: hasFile ? undefined : main.url,
    settings,
    added: tools.map(({ spec: { name, effect }, operation, renamedFrom }) => ({
      name,
      operation,
      effect,
      renamedFrom,
    })),
    tokens: tokensOf(tools),
  };
}

function nothingImported(failures: Skipped[]): UsageError {
  const skipped = failures.map(({ operation, reason }) => ({ operation, reason }));
  const lines = skipped.map(
    ({ operation, reason }) => `\n  ${printable(`${operation}: ${reason}`)}`,
  );
  return new UsageError(`No operation could be imported:${lines.join("")}`, { skipped });
}

function tooMany(entries: Entry[]): UsageError {
  return new UsageError(
    `Importing everything makes ${costOf(entries)} in every conversation. Choose with --tag TAG or --operation ID, or add --all. ${describeTags(entries)}`,
    {
      operations: entries.map(({ operation, id, spec, tags, tokens }) => ({
        operation,
        id,
        name: spec.name,
        tags,
        tokens,
      })),
    },
  );
}
