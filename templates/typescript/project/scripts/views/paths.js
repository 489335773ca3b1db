import { join, relative, sep } from "node:path";

export const root = join(import.meta.dirname, "../..");

/** A path from the project's folder, written alike on every system. */
export const fromRoot = (path) => relative(root, path).replaceAll(sep, "/");
