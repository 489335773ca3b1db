/** A request that is refused, with OAuth's code for it. The client or the user sees the message. */
export class LoginError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }

  toJSON(): Record<string, string> {
    return { error: this.code, error_description: this.message };
  }
}
