import type { Project as Runnable } from "../check/sandbox.js";
import { transportsOf } from "../core/answers.js";
import type { Project } from "../project/project.js";
import { targetOf } from "../targets/registry.js";

/** How to start a built project. */
export function runnableOf({ root, answers }: Project): Runnable {
  const { interpreter, entry } = targetOf(answers).toolchain(answers);
  return {
    cwd: root,
    command: interpreter ? [interpreter, entry] : [`./${entry}`],
    transports: transportsOf(answers),
    auth: answers.auth,
    store: answers.store,
  };
}
