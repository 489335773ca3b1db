import type { Project as Runnable } from "../check/sandbox.js";
import { type Answers, transportsOf } from "../core/answers.js";
import type { Project } from "../project/project.js";
import { targetOf } from "../targets/registry.js";

/** We have no credentials for the other kinds of auth, so a throwaway token stands in for them. */
const authToRun = ({ auth }: Answers): Runnable["auth"] =>
  auth === "oauth" || auth === "none" ? auth : "token";

/** What a run of `runnableOf` leaves unproven. */
export const unprovenAuth = ({ answers }: Project): string[] =>
  answers.transport === "stdio" || authToRun(answers) === answers.auth
    ? []
    : [`HTTP ran with a throwaway token: --auth ${answers.auth} was not tried.`];

/** How to start a built project. */
export function runnableOf({ root, answers }: Project): Runnable {
  const { interpreter, entry } = targetOf(answers).toolchain(answers);
  return {
    cwd: root,
    command: interpreter ? [interpreter, entry] : [`./${entry}`],
    transports: transportsOf(answers),
    auth: authToRun(answers),
    store: answers.store,
  };
}
