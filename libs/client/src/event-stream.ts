/** The server sends an event on open, so exceeding this means that a proxy buffers the stream. */
const FIRST_EVENT_TIMEOUT_MS = 3000;
/** The server writes at least about every 20 s. */
const IDLE_TIMEOUT_MS = 30_000;
/** On HTTP/1.1 all tabs share six connections to a host, and heartbeats need some of them. */
const STREAM_LOCK_NAMES = ['anteroom-stream-1', 'anteroom-stream-2'];

/** In a browser, holds a lock until `released` resolves. Returns false if none is available. */
async function acquireStreamLock(released: Promise<unknown>): Promise<boolean> {
  if (!globalThis.location) return true;
  for (const name of STREAM_LOCK_NAMES) {
    // Rejects outside a secure context, which has no Web Locks.
    const isAcquired = await new Promise((resolve, reject) => {
      navigator.locks
        .request(name, { ifAvailable: true }, (lock) => {
          resolve(lock);
          return lock && released;
        })
        .catch(reject);
    });
    if (isAcquired) return true;
  }
  return false;
}

/**
 * Yields the JSON of each server-sent event until the stream ends, fails or times out. It uses
 * `fetch` because `EventSource` cannot send an Authorization header.
 */
export async function* readEventStream<Payload>(
  request: Request,
  signal: AbortSignal,
): AsyncGenerator<Payload, void> {
  const connection = new AbortController();
  const close = (): void => connection.abort();
  let timeout = setTimeout(close, FIRST_EVENT_TIMEOUT_MS);
  signal.addEventListener('abort', close);
  try {
    const closed = new Promise((resolve) => connection.signal.addEventListener('abort', resolve));
    if (!(await acquireStreamLock(closed))) return;
    const { ok, body } = await fetch(request, { signal: connection.signal });
    if (!ok || !body) return;
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    for (let buffer = ''; ;) {
      const { value, done } = await reader.read();
      if (done) return;
      clearTimeout(timeout);
      timeout = setTimeout(close, IDLE_TIMEOUT_MS);
      const lines = (buffer + value).split('\n');
      buffer = lines.pop() ?? '';
      for (const line of lines) {
        if (line.startsWith('data:')) yield JSON.parse(line.slice('data:'.length)) as Payload;
      }
    }
  } catch {
    // The caller polls next, which distinguishes an outage from an API error.
  } finally {
    clearTimeout(timeout);
    signal.removeEventListener('abort', close);
    close();
  }
}
