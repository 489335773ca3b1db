/**
 * One thing that the user means to do, such as "order this again". However often it is called with
 * the same arguments, by a double click or by a retry after a failure, the tool runs once.
 */
export interface Action<Input, Output> {
  (input: Input): Promise<Output>;
  /** The user means to do the same thing once more: the next call gets a new key. */
  reset(): void;
}

interface Operation<Output> {
  key: string;
  /** The call that is under way or has succeeded. Unset after a failure, so that a retry is sent. */
  answer?: Promise<Output>;
  isDone?: boolean;
}

export function createAction<Input extends object, Output>(
  send: (args: object) => Promise<Output>,
): Action<Input, Output> {
  const operations = new Map<string, Operation<Output>>();
  let latestArgs: string | undefined;

  function operationFor(input: Input): Operation<Output> {
    const args = JSON.stringify(input, inKeyOrder);
    if (args !== latestArgs) {
      // The user has moved on, so a return to earlier arguments is a new wish. An operation with
      // no answer keeps its key, because it may have been carried out.
      for (const [other, { isDone }] of operations) if (isDone) operations.delete(other);
      latestArgs = args;
    }
    if (!operations.has(args)) operations.set(args, { key: randomKey() });
    return operations.get(args)!;
  }

  async function attempt(operation: Operation<Output>, input: Input): Promise<Output> {
    const output = await send({ ...input, idempotency_key: operation.key });
    operation.isDone = true;
    return output;
  }

  function run(input: Input): Promise<Output> {
    const operation = operationFor(input);
    operation.answer ??= attempt(operation, input).catch((error: unknown) => {
      operation.answer = undefined;
      throw error;
    });
    return operation.answer;
  }
  return Object.assign(run, { reset: () => operations.clear() });
}

function inKeyOrder(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A frame has no `crypto.randomUUID` unless its host's page is a secure context. */
function randomKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
