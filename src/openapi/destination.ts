import { UsageError } from "../core/errors.js";
import type { ImportRecord } from "./record.js";

/** An API's file in the project, as far as it can be read. */
export interface ApiFile {
  path: string;
  /** The setting that moves its main server. */
  setting?: string;
  /** Where its tools go: by default, and by the project's `.env`. */
  urls: string[];
}

export interface Imports {
  record(apiName: string): ImportRecord | undefined;
  file(apiName: string): ApiFile | undefined;
  /** The APIs that `destinationOf` has split off this one. */
  offshoots(apiName: string): string[];
}

/**
 * The name of the API that the new tools join. Tools for another URL get an API of their own, such
 * as `pets_2`, so that earlier tools stay where they are and one host's credentials reach no other.
 */
export function destinationOf(imports: Imports, apiName: string, url?: string): string {
  if (url === undefined || !imports.file(apiName)) return apiName;
  const joined = [apiName, ...imports.offshoots(apiName)].find((name) => {
    const urls = imports.file(name)?.urls ?? [];
    return urls.length > 0 ? urls.includes(url) : imports.record(name)?.baseUrl === url;
  });
  if (joined) return joined;
  let n = 2;
  while (imports.file(`${apiName}_${n}`) || imports.record(`${apiName}_${n}`)) n++;
  return `${apiName}_${n}`;
}

/** For a `--base-url` that no tool would follow. */
export function cannotMove({ path, setting }: ApiFile, url: string, envFile: string): UsageError {
  const how = setting ? `set ${setting}=${url} in ${envFile}, or edit ${path}` : `edit ${path}`;
  return new UsageError(
    `These operations were imported before, for another base URL, and an import changes no tool. To call ${url}, ${how}.`,
  );
}
