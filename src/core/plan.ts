/**
 * One change to a text file. `path` is relative to the plan's root, with forward slashes, or
 * absolute. `before` is the text that the change was worked out from. A `mode` sets the file's
 * permissions; without one, an update keeps them.
 */
export type Change =
  | { action: "create"; path: string; text: string; mode?: number }
  | { action: "update"; path: string; before: string; text: string; mode?: number }
  | { action: "delete"; path: string; before: string };

export interface Plan {
  root: string;
  changes: Change[];
}

/** The changes, none or one, that take a file from `before` to `text`; undefined means absent. */
export function changeFile(
  path: string,
  before: string | undefined,
  text: string | undefined,
  mode?: number,
): Change[] {
  if (before === text) return [];
  if (before === undefined) return [{ action: "create", path, text: text!, mode }];
  if (text === undefined) return [{ action: "delete", path, before }];
  return [{ action: "update", path, before, text, mode }];
}

/** The `changes` of a command's JSON output. It holds no file text, which may be secret. */
export const listChanges = (plan: Plan): Pick<Change, "action" | "path">[] =>
  plan.changes.map(({ action, path }) => ({ action, path }));

/** Whether a path that was read from a record stays inside the project. */
export const isProjectPath = (path: unknown): boolean =>
  typeof path === "string" && !/^$|^\/|[\\:]|(^|\/)\.\.(\/|$)/.test(path);
