// Which of the project's APIs a document's tools join, and what earlier imports made of it.
import { UsageError } from "../../core/errors.js";
import { maxToolNameLength, reservedToolNames } from "../../core/names.js";
import { SEARCH_TOOLS } from "../../core/tool-search.js";
import { type Additions, changedMembers, joined } from "../../openapi/additions.js";
import type { Naming } from "../../openapi/catalogue.js";
import { type ApiFile, destinationOf, type Imports } from "../../openapi/destination.js";
import type { Document } from "../../openapi/document.js";
import { settingPrefix } from "../../openapi/names.js";
import type { Operation } from "../../openapi/operations.js";
import { type ImportRecord, offshootsOf, readRecord } from "../../openapi/record.js";
import { checkBaseUrl, listServers, mainServer, serverUrl } from "../../openapi/servers.js";
import type { Project } from "../../project/project.js";
import type { OpenApiPart } from "../../targets/openapi-part.js";
import type { ImportQuestions } from "./types.js";

/** A document, and what the flags say about it. */
export interface Source {
  document: Document;
  operations: Operation[];
  /** From --api-name, or else from the document's title. */
  wantedName: string;
  isNameGiven: boolean;
  baseUrl?: URL;
  additions: Additions;
}

export interface Destination {
  apiName: string;
  /** The main server as the document declares it. */
  server: string;
  /** The record of an earlier import, if its API file is still there. */
  record?: ImportRecord;
  hasFile: boolean;
  naming: Naming;
  /** The credentials and headers of this import and the earlier ones. */
  additions: Additions;
  /** The members that an existing API file gains by them. */
  changed: string[];
  /** The tools that this API has, by operation. `naming.known` has its offshoots' too. */
  own: Map<string, string>;
  /** The file of the API for which this operation was imported. */
  fileOf(operation: string): ApiFile;
}

export async function findDestination(
  project: Project,
  part: OpenApiPart,
  source: Source,
  ask?: ImportQuestions,
): Promise<Destination> {
  const { document, operations, wantedName } = source;
  const { serverName } = project.answers;
  const imports: Imports = {
    record: (name) => readRecord(project, name),
    file: (name) => part.readApiFile(project, name),
    offshoots: (name) => offshootsOf(project, name),
  };
  const server = mainServer(document, operations);
  const isSameServer = imports.record(wantedName)?.server === server;
  if (imports.file(wantedName) && !source.isNameGiven && !isSameServer) {
    throw new UsageError(
      `${part.apiPath(wantedName)} was not made for this document's server. Add --api-name ${wantedName} if it is the same API, or give this one another name.`,
    );
  }
  const givenUrl = source.baseUrl && serverUrl(document, server, source.baseUrl);
  const apiName = destinationOf(imports, wantedName, givenUrl);
  const file = imports.file(apiName);
  const record = file && imports.record(apiName);
  const knownUrl = source.baseUrl ?? (record && checkBaseUrl(record.baseUrl));
  const baseUrl = await wholeBaseUrl(document, server, knownUrl, ask);

  // An API that was imported before keeps the names of its settings.
  const prefix = file?.setting?.replace(/_BASE_URL$/, "") ?? settingPrefix(serverName, apiName);
  const servers = listServers(document, operations, { apiName, prefix }, baseUrl);
  const serverNames = [...servers.values()].map(({ name }) => name);
  const reserved = [...reservedToolNames, ...SEARCH_TOOLS];
  const family = [wantedName, ...imports.offshoots(wantedName)];
  const toolsOf = (name: string): [string, string][] =>
    Object.entries(imports.record(name)?.tools ?? {}).filter(([, tool]) =>
      part.hasItem(project, tool),
    );

  // The same API at another base URL signs in alike.
  const isNewOffshoot = !file && apiName !== wantedName;
  const earlier = isNewOffshoot ? imports.record(wantedName) : record;
  const additions = joined(earlier?.additions, source.additions);
  return {
    apiName,
    server,
    record,
    hasFile: file !== undefined,
    naming: {
      apiName,
      prefix,
      servers,
      known: new Map(family.flatMap(toolsOf)),
      maxLength: maxToolNameLength(serverName),
      isTaken: (name) => reserved.includes(name) || part.isTaken(project, name, serverNames),
    },
    additions,
    changed: file ? changedMembers(record?.additions, additions) : [],
    own: new Map(toolsOf(apiName)),
    fileOf(operation) {
      const holder = family.find((name) => imports.record(name)?.tools[operation])!;
      return imports.file(holder) ?? { path: part.apiPath(holder), urls: [] };
    },
  };
}

/** Asks for a base URL if the document's server, with `known`, is no whole URL. */
async function wholeBaseUrl(
  document: Document,
  server: string,
  known: URL | undefined,
  ask?: ImportQuestions,
): Promise<URL | undefined> {
  if (serverUrl(document, server, known)) return known;
  if (ask && !known) return checkBaseUrl(await ask.baseUrl());
  throw new UsageError(
    `The document gives no whole URL for the API (its server is "${server}"). Give one with --base-url URL.`,
  );
}
