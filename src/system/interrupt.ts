import { setMaxListeners } from "node:events";
import { InterruptedError } from "../core/errors.js";

const controller = new AbortController();

/** Aborted on Ctrl-C, with an InterruptedError as its reason. */
export const interruption: AbortSignal = controller.signal;
// Every question leaves a listener on it, and Node would print a warning at the eleventh.
setMaxListeners(0, interruption);

const graceMs = 5000;

/** Turns signals into `interruption`, so that a command can stop its children and report. */
export function catchSignals(): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      controller.abort(new InterruptedError("Interrupted."));
      setTimeout(() => process.exit(130), graceMs).unref();
    });
  }
}
