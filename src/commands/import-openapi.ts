import { envFileOf, featureNames, hasFeature } from "../core/answers.js";
import { settingsOf } from "../core/api-spec.js";
import { UsageError } from "../core/errors.js";
import { itemName, maxToolNameLength, reservedToolNames } from "../core/names.js";
import { type Project, requireSameVersion } from "../project/project.js";
import type { Plan } from "../core/plan.js";
import { SEARCH_TOOLS, TOOL_SEARCH } from "../core/tool-search.js";
import type { Effect } from "../core/tool-spec.js";
import { additionsFrom, changedMembers, joined } from "../openapi/additions.js";
import {
  hugeToolsNote,
  isLargeList,
  SEARCH_ADVICE,
  unsignedNote,
  withRequiredCredentials,
} from "../openapi/advice.js";
import { catalogueOf, type Entry, titleOf } from "../openapi/catalogue.js";
import { cannotMove, destinationOf, type Imports } from "../openapi/destination.js";
import { readDocument } from "../openapi/document.js";
import { apiNameFrom, settingPrefix } from "../openapi/names.js";
import { listOperations, type Skipped } from "../openapi/operations.js";
import { printableLine } from "../openapi/prose.js";
import { offshootsOf, readRecord, writeRecord } from "../openapi/record.js";
import { COMFORTABLE_TOOLS, costOf, describeTags, select, tokensOf } from "../openapi/select.js";
import { checkBaseUrl, listServers, mainServer, serverUrl } from "../openapi/servers.js";
import { getEnv } from "../project/env.js";
import { interruption } from "../system/interrupt.js";
import { targetOf } from "../targets/registry.js";
import { addFeature } from "./add-feature.js";

import { type EditOptions, editProject } from "./editing.js";

export interface ImportOptions {
  source: string;
  baseUrl?: string;
  tag?: string[];
  operation?: string[];
  path?: string[];
  readOnly?: boolean;
  all?: boolean;
  credential?: string[];
  header?: string[];
  with?: string[];
  apiName?: string;
  allowRef?: string[];
}

/** What a terminal can ask in place of a flag. */
export interface ImportQuestions {
  baseUrl(): Promise<string>;
  tools(entries: Entry[]): Promise<Entry[]>;
  /** Whether to list a search tool in place of these. */
  toolSearch(entries: Entry[]): Promise<boolean>;
}

export interface ImportReport {
  api: string;
  /** Absent if no tool was added. */
  file?: string;
  baseUrl?: string;
  /** The settings that hold the credentials of the new tools. */
  settings: string[];
  /** The file that their values go in. */
  envFile: string;
  added: { name: string; operation: string; effect: Effect; renamedFrom?: string }[];
  /** Chosen, but imported before. */
  existing: { name: string; operation: string }[];
  skipped: Skipped[];
  tokens: number;
  /** Whether the server lists a search tool in their place. */
  toolSearch: boolean;
  notes: string[];
}

/** Adds a document's operations to a project, in memory. */
export async function importOpenApi(
  project: Project,
  options: ImportOptions,
  ask?: ImportQuestions,
): Promise<ImportReport> {
  const target = targetOf(project.answers);
  if (!target.openapi)
    throw new UsageError(`A ${target.label} project cannot import from OpenAPI.`);
  const { addApiTools, apiPath, extendApiFile, hasItem, isTaken, lackingFor, readApiFile } =
    await target.openapi();
  const { tag: tags = [], operation: operations = [], path: paths = [] } = options;
  const { all = false, readOnly = false } = options;
  const givenAdditions = additionsFrom(options.credential, options.header);
  const given = options.baseUrl === undefined ? undefined : checkBaseUrl(options.baseUrl);
  const document = await readDocument(options.source, options.allowRef);
  const wantedName =
    options.apiName === undefined ? apiNameFrom(titleOf(document)) : itemName(options.apiName);
  const report: ImportReport = {
    api: wantedName,
    settings: [],
    envFile: envFileOf(project.answers),
    added: [],
    existing: [],
    skipped: [],
    tokens: 0,
    toolSearch: hasFeature(project.answers, TOOL_SEARCH),
    notes: [],
  };
  const { found, skipped: unreadable } = listOperations(document);
  if (found.length === 0) {
    if (unreadable.some(({ operation }) => !operation.startsWith("webhook ")))
      throw nothingImported(unreadable);
    return { ...report, skipped: unreadable, notes: ["The document has no operations to call."] };
  }

  const server = mainServer(document, found);
  const imports: Imports = {
    record: (name) => readRecord(project, name),
    file: (name) => readApiFile(project, name),
    offshoots: (name) => offshootsOf(project, name),
  };
  const sameServer = imports.record(wantedName)?.server === server;
  if (imports.file(wantedName) && options.apiName === undefined && !sameServer) {
    throw new UsageError(
      `${apiPath(wantedName)} was not made for this document's server. Add --api-name ${wantedName} if it is the same API, or give this one another name.`,
    );
  }
  const apiName = destinationOf(imports, wantedName, given && serverUrl(document, server, given));
  const record = imports.record(apiName);
  const file = imports.file(apiName);
  const hasFile = file !== undefined;
  let baseUrl = given ?? (hasFile && record ? checkBaseUrl(record.baseUrl) : undefined);
  if (!serverUrl(document, server, baseUrl)) {
    if (!ask || baseUrl)
      throw new UsageError(
        `The document gives no whole URL for the API (its server is "${server}"). Give one with --base-url URL.`,
      );
    baseUrl = checkBaseUrl(await ask.baseUrl());
  }

  // An API that was imported before keeps the names of its settings.
  const prefix =
    file?.setting?.replace(/_BASE_URL$/, "") ?? settingPrefix(project.answers.serverName, apiName);
  const servers = listServers(document, found, { apiName, prefix }, baseUrl);
  const serverNames = [...servers.values()].map(({ name }) => name);
  const toolsOf = (name: string): [string, string][] =>
    Object.entries(imports.record(name)?.tools ?? {}).filter(([, tool]) => hasItem(project, tool));
  const family = [wantedName, ...imports.offshoots(wantedName)];
  const known = new Map(family.flatMap(toolsOf));
  const earlier = hasFile ? record?.additions : undefined;
  // The same API at another base URL signs in alike.
  const additions = joined(
    hasFile ? earlier : apiName === wantedName ? undefined : imports.record(wantedName)?.additions,
    givenAdditions,
  );
  const reserved = [...reservedToolNames, ...SEARCH_TOOLS];
  const naming = {
    apiName,
    prefix,
    servers,
    known,
    maxLength: maxToolNameLength(project.answers.serverName),
    isTaken: (name: string) => reserved.includes(name) || isTaken(project, name, serverNames),
  };
  const whole = catalogueOf(document, found, naming, additions);
  const { entries, failures } = select(
    { ...whole, failures: [...unreadable, ...whole.failures] },
    { tags, operations, paths, readOnly, all },
  );
  if (entries.length === 0) throw nothingImported(failures);

  let wantsSearch = report.toolSearch || featureNames(options.with).includes(TOOL_SEARCH);
  let fresh = entries.filter(({ operation }) => !known.has(operation));
  const changed = hasFile ? changedMembers(earlier, additions) : [];
  const isChosen = all || readOnly || tags.length + operations.length + paths.length > 0;
  if (!isChosen) {
    if (ask && fresh.length > 0) fresh = await ask.tools(fresh);
    else if (fresh.length > COMFORTABLE_TOOLS && !wantsSearch) throw tooMany(fresh);
  }
  const listed = [...whole.entries.filter(({ operation }) => known.has(operation)), ...fresh];
  if (ask && !wantsSearch && fresh.length > 0 && isLargeList(listed)) {
    wantsSearch = await ask.toolSearch(listed);
  }
  if (wantsSearch && !report.toolSearch) {
    requireSameVersion(project, ["--with", TOOL_SEARCH]);
    report.notes.push(...(await addFeature(project, TOOL_SEARCH)));
  }
  report.toolSearch = wantsSearch;

  const api = withRequiredCredentials(whole.api, listed);
  if (changed.length > 0) {
    await extendApiFile(project, api, changed);
    if (record) writeRecord(project, apiName, { ...record, additions });
    report.file = apiPath(apiName);
    report.settings = api.credentials
      .filter(({ id }) => api.signIn.includes(id))
      .flatMap(settingsOf);
    report.notes.push(`${report.file} now has ${changed.join(" and ")}, for all its tools.`);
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
  const own = new Map(toolsOf(apiName));
  const elsewhere = given ? report.existing.filter(({ operation }) => !own.has(operation)) : [];
  if (elsewhere.length > 0) {
    const holder = family.find((name) => imports.record(name)?.tools[elsewhere[0]!.operation])!;
    if (tools.length === 0)
      throw cannotMove(
        imports.file(holder) ?? { path: apiPath(holder), urls: [] },
        main.url,
        report.envFile,
      );
    report.notes.push(
      `The tools that were imported before keep the base URL of ${apiPath(holder)}.`,
    );
  }
  if (tools.length === 0) return report;
  await addApiTools(project, api, tools);
  const names = tools.map(({ operation, spec }) => [operation, spec.name] as const);
  writeRecord(project, apiName, {
    server,
    baseUrl: (hasFile && record?.baseUrl) || main.url,
    tools: Object.fromEntries([...own, ...names]),
    additions: changedMembers(undefined, additions).length > 0 ? additions : undefined,
    ...(apiName !== wantedName && { offshootOf: wantedName }),
  });

  if (whole.guessedSecrets.length > 0) {
    report.notes.push(
      `These values look like credentials, so they are not arguments: ${whole.guessedSecrets.join(", ")}.`,
    );
  }
  const advice = [
    !hasFile && unsignedNote(api),
    !wantsSearch && isLargeList(listed) && SEARCH_ADVICE,
    hugeToolsNote(tools),
  ];
  report.notes.push(...advice.filter((note) => typeof note === "string"));
  // The document chose these hosts and names, so say what goes where.
  for (const { name, url, setting } of hasFile ? [] : api.servers.slice(1)) {
    if (url !== main.url && tools.some(({ request }) => request.server === name))
      report.notes.push(`Some tools call ${url} instead (${setting}).`);
  }
  const needed = new Set(tools.flatMap(({ request }) => request.credentials));
  const settings = [
    ...new Set(api.credentials.filter(({ id }) => needed.has(id)).flatMap(settingsOf)),
  ];
  const optional = whole.optionalSettings.filter((setting) => settings.includes(setting));
  if (optional.length > 0) {
    report.notes.push(
      `The document does not say which operations need a credential, so these are optional, and sent when set: ${optional.join(", ")}.`,
    );
  }
  for (const setting of hasFile ? [] : settings) {
    const place = process.env[setting]
      ? "your environment"
      : getEnv(project, setting) && report.envFile;
    if (!place) continue;
    report.notes.push(
      `${setting} is already set in ${place}. If it is not meant for this API, rename it in ${apiPath(apiName)}.`,
    );
  }
  return {
    ...report,
    api: apiName,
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

/** Imports into the project around the working directory. `build` is what to run next. */
export const importIntoProject = (
  options: ImportOptions & EditOptions,
  ask?: ImportQuestions,
): Promise<{ report: ImportReport; plan: Plan; build: string }> =>
  // The questions depend on the project, so other commands wait for the answers too.
  editProject(options, async (project) => {
    const other = featureNames(options.with).find((name) => name !== TOOL_SEARCH);
    if (other) {
      throw new UsageError(
        `An import takes only --with ${TOOL_SEARCH}. Other features come with mcp-gen upgrade --with.`,
      );
    }
    const hadSearch = hasFeature(project.answers, TOOL_SEARCH);
    const report = await importOpenApi(project, options, ask);
    interruption.throwIfAborted();
    const { install, build } = targetOf(project.answers).toolchain(project.answers).commands;
    return { report, build: report.toolSearch && !hadSearch ? `${install} && ${build}` : build };
  });

function nothingImported(failures: Skipped[]): UsageError {
  const skipped = failures.map(({ operation, reason }) => ({ operation, reason }));
  const lines = skipped.map(
    ({ operation, reason }) => `\n  ${printableLine(`${operation}: ${reason}`)}`,
  );
  return new UsageError(`No operation could be imported:${lines.join("")}`, { skipped });
}

function tooMany(entries: Entry[]): UsageError {
  return new UsageError(
    `Importing everything makes ${costOf(entries)} in every conversation. Choose with --tag TAG, --path PATH, --operation ID or --read-only. Add --with tool-search to import all and list only a search tool, or --all to list them all. ${describeTags(entries)}`,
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
