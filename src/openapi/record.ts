import { UsageError } from "../core/errors.js";
import { asList, asObject, isObject, jsonText, parseObject } from "../core/json.js";
import type { Project } from "../project/project.js";
import { styledLike } from "../core/text.js";
import type { Additions } from "./additions.js";

const PATH = ".mcp-gen/openapi.json";
const FORMAT = 1;

/** What earlier imports made of one API, by which a later one tells what is new. */
export interface ImportRecord {
  /** The main server as the document declares it. */
  server: string;
  baseUrl: string;
  /** Tool names by operation. */
  tools: Record<string, string>;
  /** The API that this one is, at another base URL. */
  offshootOf?: string;
  /** What --credential and --header gave. */
  additions?: Additions;
}

function readAll({ files }: Project): Record<string, unknown> {
  const text = files.read(PATH);
  if (text === undefined) return {};
  const { format, apis } = parseObject(PATH, text);
  if (format === FORMAT) return asObject(apis);
  throw new UsageError(
    `${PATH} has format ${format}, which this mcp-gen does not know. Update mcp-gen.`,
  );
}

export function readRecord(project: Project, api: string): ImportRecord | undefined {
  const record = new Map(Object.entries(readAll(project))).get(api);
  if (record === undefined) return undefined;
  const { server, baseUrl, tools, additions = { credentials: [], headers: {} } } = asObject(record);
  const { credentials, headers } = asObject(additions);
  if (
    isObject(tools) &&
    isObject(headers) &&
    Array.isArray(credentials) &&
    [
      server,
      baseUrl,
      ...Object.values(tools),
      ...asList(credentials),
      ...Object.values(headers),
    ].every((value) => typeof value === "string")
  ) {
    return record as ImportRecord;
  }
  throw new UsageError(`${PATH} is damaged (the entry ${api}). Restore it from version control.`);
}

export const offshootsOf = (project: Project, api: string): string[] =>
  Object.entries(readAll(project))
    .filter(([, record]) => asObject(record).offshootOf === api)
    .map(([name]) => name);

export function writeRecord(project: Project, api: string, record: ImportRecord): void {
  // A later version may add keys without a new format, so those are kept.
  const before = parseObject(PATH, project.files.read(PATH) ?? "{}");
  const apis = { ...readAll(project), [api]: { ...readRecord(project, api), ...record } };
  const json = jsonText({ ...before, format: FORMAT, apis });
  project.files.write(PATH, styledLike(project.files.read(PATH) ?? "", json));
}
