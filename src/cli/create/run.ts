import { create, type CreateRequest } from "../../commands/create.js";
import {
  type AnswerFlags,
  answersFrom,
  changeFeatures,
  type FeatureFlags,
} from "../../core/answers.js";
import { type ClientName, parseClients } from "../../core/client-names.js";
import { UsageError } from "../../core/errors.js";
import { checkPackageName } from "../../core/package-name.js";
import { parseToolList } from "../../core/tool-list.js";
import { type CommonFlags, isInteractive, writeOptions } from "../frame.js";
import { checkImportFlags, type ImportFlags, importQuestions } from "../import-openapi/options.js";
import { reporter } from "./report.js";

interface CreateFlags extends CommonFlags, AnswerFlags, FeatureFlags, ImportFlags {
  openapi?: string;
  name?: string;
  tools?: string;
  register?: string;
  install: boolean;
  smoke: boolean;
  git: boolean;
}

async function readRequest(typed: string | undefined, flags: CreateFlags): Promise<CreateRequest> {
  const answers = answersFrom(flags);
  if (flags.with) answers.features = changeFeatures([], flags);
  if (flags.name !== undefined) answers.packageName = checkPackageName(flags.name);
  checkImportFlags(flags);
  const list = flags.tools ?? (flags.openapi === undefined ? undefined : "none");
  const tools = list === undefined ? undefined : parseToolList(list);
  const directory = typed?.trim() || undefined;
  const openapi = flags.openapi ? { ...flags, source: flags.openapi } : undefined;
  const given = { directory, answers, tools, storeUrl: flags.storeUrl, openapi };
  if (isInteractive(flags)) return (await import("./ask.js")).askForProject(given, flags.platform);
  if (!directory) {
    throw new UsageError(
      "The directory is missing. Give it first, as in: create-mcp-server my-server",
    );
  }
  return { ...given, directory, tools: tools ?? parseToolList("shop") };
}

function readClients(flags: CreateFlags): ClientName[] | undefined {
  const { register } = flags;
  if (register === undefined) return isInteractive(flags) ? undefined : [];
  return register === "none" ? [] : parseClients("--register", register);
}

export async function run(directory: string | undefined, flags: CreateFlags): Promise<void> {
  const clients = readClients(flags);
  const request = await readRequest(directory, flags);
  const { events, interrupted, end } = await reporter(flags, request);
  const creation = await create(request, {
    ...flags,
    ...writeOptions(flags),
    ...events,
    importQuestions: request.openapi && (await importQuestions(flags)),
    chooseClients: async (answers) => clients ?? (await import("./ask.js")).askClients(answers),
  }).catch(interrupted);
  await end(creation);
}
