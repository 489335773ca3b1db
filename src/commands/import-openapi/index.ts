import { envFileOf, featureNames, hasFeature } from "../../core/answers.js";
import { settingsOf } from "../../core/api-spec.js";
import { UsageError } from "../../core/errors.js";
import { itemName } from "../../core/names.js";
import type { Plan } from "../../core/plan.js";
import { TOOL_SEARCH } from "../../core/tool-search.js";
import { additionsFrom, changedMembers } from "../../openapi/additions.js";
import { withRequiredCredentials } from "../../openapi/advice.js";
import { catalogueOf, titleOf } from "../../openapi/catalogue.js";
import { cannotMove } from "../../openapi/destination.js";
import { readDocument } from "../../openapi/document.js";
import { apiNameFrom } from "../../openapi/names.js";
import { listOperations, type Skipped } from "../../openapi/operations.js";
import { writeRecord } from "../../openapi/record.js";
import { tokensOf } from "../../openapi/select.js";
import { checkBaseUrl } from "../../openapi/servers.js";
import { type Project, requireSameVersion } from "../../project/project.js";
import { interruption } from "../../system/interrupt.js";
import { targetOf } from "../../targets/registry.js";
import { addFeature } from "../add-feature.js";
import { type EditOptions, editProject } from "../editing.js";
import { chooseTools, nothingImported } from "./choice.js";
import { findDestination, type Source } from "./destination.js";
import { notesOn, settingsFor } from "./notes.js";
import type { ImportOptions, ImportQuestions, ImportReport } from "./types.js";

/** Adds a document's operations to a project, in memory. */
export async function importOpenApi(
  project: Project,
  options: ImportOptions,
  ask?: ImportQuestions,
): Promise<ImportReport> {
  const target = targetOf(project.answers);
  if (!target.openapi)
    throw new UsageError(`A ${target.label} project cannot import from OpenAPI.`);
  const part = await target.openapi();
  const { source, unreadable } = await readSource(options);
  const hasSearch = hasFeature(project.answers, TOOL_SEARCH);
  const report: ImportReport = {
    api: source.wantedName,
    settings: [],
    envFile: envFileOf(project.answers),
    added: [],
    existing: [],
    skipped: [],
    tokens: 0,
    toolSearch: hasSearch,
    notes: [],
  };
  if (source.operations.length === 0) {
    if (unreadable.some(({ operation }) => !operation.startsWith("webhook ")))
      throw nothingImported(unreadable);
    return { ...report, skipped: unreadable, notes: ["The document has no operations to call."] };
  }

  const destination = await findDestination(project, part, source, ask);
  const { apiName, record, naming, additions, changed, own, hasFile } = destination;
  const file = part.apiPath(apiName);
  const catalogue = catalogueOf(source.document, source.operations, naming, additions);
  catalogue.failures.unshift(...unreadable);
  const choice = await chooseTools(catalogue, { known: naming.known, hasSearch }, options, ask);
  report.toolSearch = choice.wantsSearch;
  report.skipped = choice.skipped;
  report.existing = choice.existing.map(({ spec, operation }) => ({ name: spec.name, operation }));
  if (choice.wantsSearch && !hasSearch) {
    requireSameVersion(project, ["--with", TOOL_SEARCH]);
    report.notes.push(...(await addFeature(project, TOOL_SEARCH)));
  }

  const api = withRequiredCredentials(catalogue.api, choice.listed);
  if (changed.length > 0) {
    await part.extendApiFile(project, api, changed);
    if (record) writeRecord(project, apiName, { ...record, additions });
    report.file = file;
    report.settings = api.credentials
      .filter(({ id }) => api.signIn.includes(id))
      .flatMap(settingsOf);
    report.notes.push(`${file} now has ${changed.join(" and ")}, for all its tools.`);
  }
  const tools = choice.fresh.filter((tool) => {
    const reason = part.lackingFor(project, api, tool);
    if (reason) report.skipped.push({ operation: tool.operation, reason });
    return !reason;
  });

  const mainUrl = api.servers[0]!.url;
  const elsewhere = source.baseUrl && choice.existing.find(({ operation }) => !own.has(operation));
  if (elsewhere) {
    const holder = destination.fileOf(elsewhere.operation);
    if (tools.length === 0) throw cannotMove(holder, mainUrl, report.envFile);
    report.notes.push(`The tools that were imported before keep the base URL of ${holder.path}.`);
  }
  if (tools.length === 0) return report;

  await part.addApiTools(project, api, tools);
  const names = tools.map(({ operation, spec }) => [operation, spec.name] as const);
  writeRecord(project, apiName, {
    server: destination.server,
    baseUrl: record?.baseUrl ?? mainUrl,
    tools: Object.fromEntries([...own, ...names]),
    additions: changedMembers(undefined, additions).length > 0 ? additions : undefined,
    ...(apiName !== source.wantedName && { offshootOf: source.wantedName }),
  });
  const settings = settingsFor(api, tools);
  const newFile = hasFile ? undefined : file;
  report.notes.push(...notesOn(project, choice, { catalogue, tools, settings, newFile }));
  return {
    ...report,
    api: apiName,
    file,
    baseUrl: hasFile ? undefined : mainUrl,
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

/** The flags are checked first, since the document may take long to read. */
async function readSource(
  options: ImportOptions,
): Promise<{ source: Source; unreadable: Skipped[] }> {
  const { apiName } = options;
  const additions = additionsFrom(options.credential, options.header);
  const baseUrl = options.baseUrl === undefined ? undefined : checkBaseUrl(options.baseUrl);
  const document = await readDocument(options.source, options.allowRef);
  const isNameGiven = apiName !== undefined;
  const wantedName = isNameGiven ? itemName(apiName) : apiNameFrom(titleOf(document));
  const { found: operations, skipped } = listOperations(document);
  const source = { document, operations, wantedName, isNameGiven, baseUrl, additions };
  return { source, unreadable: skipped };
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
