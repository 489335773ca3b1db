/**
 * A failure that the model can act on. Its message reaches the client, so say what to change.
 * Throwing it is your word that nothing happened: a retry with the same key runs afresh.
 */
export class ToolError extends Error {}

/** A setting, definition or store that the server cannot start with. Printed without a stack. */
export class StartupError extends Error {}
