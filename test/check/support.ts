import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execaSync } from "execa";
import { report } from "../../src/check/report.js";
import { surveyHttp } from "../../src/check/survey-http.js";
import { surveyStdio } from "../../src/check/survey-stdio.js";
import { scratch } from "../support/cli.js";
import { listen } from "./servers/http.js";

export const serverPath = (name) => fileURLToPath(new URL(`servers/${name}.js`, import.meta.url));

/** What a test server recorded in a folder. */
export function events(folder) {
  const path = join(folder, "events.jsonl");
  if (!existsSync(path)) return [];
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** An orphan that nobody has reaped yet is dead, although it still has its id. */
export const isRunning = (pid) =>
  /^[^Z]/.test(
    execaSync("ps", ["-o", "stat=", "-p", String(pid)], { reject: false }).stdout.trim(),
  );

/** No verdict may depend on the machine's speed, so a test shortens only the wait that it is about. */
const patient = { timeout: 50, start: 50, exit: 50, call: 50 };

export const ids = ({ findings }) => findings.map(({ id }) => id);

/** Checks the plain server over stdio, with one of its faults. */
export async function overStdio(fault, { cwd = scratch(), command, ...options } = {}) {
  const launch = { command: command ?? [process.execPath, serverPath("stdio"), fault, cwd], cwd };
  const patience = { ...patient, ...options.patience };
  return report([await surveyStdio(launch, { ...options, patience })], options);
}

export async function atUrl(url, { headers = {}, ...options } = {}) {
  const patience = { ...patient, ...options.patience };
  return report(
    [await surveyHttp({ url: new URL(url), headers }, { ...options, patience })],
    options,
  );
}

/** Checks the plain server over HTTP, with `changes` to it. */
export const overHttp = async (changes, options) => atUrl((await listen(changes)).url, options);
