/** An expected failure: its message is printed without a stack, and `details` join the JSON output. */
export abstract class CommandError extends Error {
  abstract readonly exitCode: number;

  constructor(
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

/** Wrong usage, or a refusal before anything was written. */
export class UsageError extends CommandError {
  readonly exitCode = 2;
}

/** A step that was begun has failed. */
export class StepError extends CommandError {
  readonly exitCode = 1;
}

export class InterruptedError extends CommandError {
  readonly exitCode = 130;
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** Returns `value` if it is one of `choices`; otherwise the error lists them. */
export function oneOf<T extends string>(what: string, value: string, choices: readonly T[]): T {
  const choice = choices.find((candidate) => candidate === value.trim().toLowerCase());
  if (choice) return choice;
  throw new UsageError(`${what} cannot be "${value}". Choose one of: ${choices.join(", ")}.`);
}
