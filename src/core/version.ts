/** Compares two versions. A pre-release, such as 1.0.0-rc.1, counts as its release. */
export const isNewer = (version: string, than: string): boolean =>
  version !== than &&
  version.split("-")[0]!.localeCompare(than.split("-")[0]!, "en", { numeric: true }) > 0;
