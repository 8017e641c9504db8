/** Redis or SQL is unreachable, timed out or is rejecting writes. A retry may succeed. */
export class StoreUnavailableError extends Error {
  constructor(store: 'Redis' | 'The database', cause: unknown) {
    super(`${store} is unavailable.`, { cause });
  }
}
