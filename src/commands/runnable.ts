import type { Runnable } from "../check/sandbox.js";
import { type Answers, transportsOf } from "../core/answers.js";
import { loginTodo } from "../project/login.js";
import type { Project } from "../project/project.js";
import { targetOf } from "../targets/registry.js";

/** We have no credentials for custom auth, so a throwaway token stands in for it. */
const authToRun = ({ auth }: Answers): Runnable["auth"] => (auth === "custom" ? "token" : auth);

/** What a run of `runnableOf` leaves unproven. */
export const unprovenAuth = ({ answers }: Project): string[] =>
  answers.transport === "stdio" || authToRun(answers) === answers.auth
    ? []
    : [`HTTP ran with a throwaway token: --auth ${answers.auth} was not tried.`];

/** How to start a built project. */
export function runnableOf(project: Project): Runnable {
  const { root, answers } = project;
  const { interpreter, entry, launcher } = targetOf(answers).toolchain(answers);
  return {
    cwd: root,
    command: interpreter ? [interpreter, launcher ?? entry] : [`./${entry}`],
    transports: transportsOf(answers),
    auth: authToRun(answers),
    store: answers.store,
    signInTodo: answers.auth === "login" ? loginTodo(project) : [],
  };
}
