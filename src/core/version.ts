/** Pre-releases count as their release: there is no order among them to protect. */
export const isNewer = (version: string, than: string): boolean =>
  version.split("-")[0]!.localeCompare(than.split("-")[0]!, "en", { numeric: true }) > 0;
