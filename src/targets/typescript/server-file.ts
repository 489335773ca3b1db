// src/server.ts is the author's, but the runtime imports it, so an upgrade may have to supply it.
import type { Answers } from "../../core/answers.js";
import { styledLike } from "../../core/text.js";
import { type Project, readPristine } from "../../project/project.js";
import { nameTaken } from "../../project/sync.js";
import { readTemplate } from "../../system/own-package.js";
import { hasName, withoutLayout } from "./syntax.js";

export const serverPath = "src/server.ts";

const hasCustomAuth = ({ auth, transport }: Answers): boolean =>
  auth === "custom" && transport !== "stdio";

export const serverFile = (answers: Answers): string =>
  readTemplate(
    hasCustomAuth(answers)
      ? "typescript/items/server-with-auth.ts.hbs"
      : `typescript/project/${serverPath}`,
  );

export function prepareServerFile(project: Project, before: Answers): string[] {
  const { files, answers } = project;
  const text = files.read(serverPath);
  // The runtime of 0.1.0 had no defineServer, so a file of this name is about something else.
  if (!readPristine(project).has("src/runtime/api/server.ts")) {
    const names = [serverPath, "src/server.tsx", "src/server.js"];
    const taken = names.find((path) => files.read(path) !== undefined);
    if (taken) throw nameTaken(taken);
  }
  const fresh = serverFile(answers);
  const old = serverFile(before);
  if (text === undefined) {
    files.create(serverPath, fresh);
  } else if (fresh === old) {
    return [];
  } else if (withoutLayout(serverPath, text) === withoutLayout(serverPath, old)) {
    files.write(serverPath, styledLike(text, fresh));
  } else if (hasCustomAuth(answers) && !hasName(serverPath, text, "authenticate")) {
    return [
      `Add authenticate({ token, headers }, { services }) to ${serverPath}. It returns { user, scopes }, or nothing for a 401. HTTP does not start without it.`,
    ];
  } else if (answers.transport === "stdio" && hasName(serverPath, text, "authenticate")) {
    return [`Take authenticate out of ${serverPath}: it needs HTTP.`];
  }
  return [];
}
