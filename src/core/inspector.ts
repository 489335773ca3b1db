/** Pinned, because on Node 20 an unversioned install picks a release that knows one era only. */
export const inspectorVersion = "2.12.0";
