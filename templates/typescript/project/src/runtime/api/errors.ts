/**
 * A failure that the model can act on. Its message reaches the client, so say what to change.
 * Throwing it is your word that nothing happened: a retry with the same key runs afresh.
 */
export class ToolError extends Error {
  /** Set when the very same call may work later, as after another API's rate limit. */
  readonly retryAfterSeconds?: number;

  constructor(message?: string, options?: ErrorOptions & { retryAfterSeconds?: number }) {
    super(message, options);
    this.retryAfterSeconds = options?.retryAfterSeconds;
  }
}

/** What a tool fresh from `mcp-gen add-tool` throws. No key keeps it as its answer. */
export class NotWritten extends ToolError {
  constructor(file: string) {
    super(
      `This is not implemented yet, so nothing was done. The server's author must write it in ${file}.`,
    );
  }
}

/**
 * A ToolError that the runtime throws inside a tool, such as for an unknown handle. The runtime
 * cannot know what the tool has done by then, so a `write` keeps it as its key's final answer.
 */
export class MidwayError extends ToolError {}

/**
 * A failure after which the change may or may not have been made, such as a 502 from a payment
 * API. Its message reaches the client, and a `write` never runs again for that key.
 */
export class OutcomeUnknown extends Error {}

/** A setting, definition or store that the server cannot start with. Printed without a stack. */
export class StartupError extends Error {}
