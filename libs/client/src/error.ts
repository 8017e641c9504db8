export class AnteroomError extends Error {
  override readonly name = 'AnteroomError';

  constructor(
    /** The API's error code, or one of the client's own, such as `claimed` or `unreachable`. */
    readonly code: string,
    message: string,
    /** The HTTP status, if the server responded with an error. */
    readonly status?: number,
    readonly retryAfterS?: number,
  ) {
    super(message);
  }
}
