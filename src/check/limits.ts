/** How long a check waits, in seconds. */
export interface Patience {
  /** For all that is asked on one connection, start-up included. */
  timeout: number;
  /** The shortest wait of any client for a server to start. */
  start: number;
  /** What the SDK's clients allow between closing stdin and sending a signal. */
  exit: number;
  /** The shortest wait of any client for a tool. */
  call: number;
}

export const patience: Patience = { timeout: 15, start: 10, exit: 2, call: 60 };

export const limits = {
  /** On one connection. The tools are listed twice, so a list may take half of this. */
  bytes: 64 * 2 ** 20,
  messages: 10_000,
  pages: 1000,
  /** For holding one result to its output schema. */
  validationMs: 5000,
};
