import { createInterface } from "node:readline";
import { execa, execaSync } from "execa";
import { onTestFinished } from "vitest";
import { scratchEnv } from "../support/cli.js";

/** Starts a built project on a free port until the test ends, and gives its URL. */
export function serveHttp(root) {
  const child = execa(process.execPath, ["build/index.js", "http"], {
    cwd: root,
    env: { ...scratchEnv(), PORT: "0" },
    extendEnv: false,
    reject: false,
  });
  onTestFinished(() => (child.kill(), child));
  return new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      if (line.includes('"listening"')) resolve(JSON.parse(line).url);
    });
    void child.then(({ stderr }) => reject(new Error(stderr)));
  });
}

/**
 * The first of these version commands that runs, less its last word.
 * Without one: a hint, or a failure if REQUIRE_SERVICES=1.
 */
export function findCommand(name, ...candidates) {
  const found = candidates.find(
    ([file, ...args]) => !execaSync(file, args, { reject: false }).failed,
  );
  if (found) return found.slice(0, -1);
  const message = `${name} is not on the PATH. Get it from Homebrew or conda-forge.`;
  if (process.env.REQUIRE_SERVICES === "1") throw new Error(`${message} (REQUIRE_SERVICES=1)`);
  process.stderr.write(`Skipping some tests: ${message}\n`);
  return undefined;
}
