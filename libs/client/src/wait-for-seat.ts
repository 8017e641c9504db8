import { startSession, type Session } from './session.js';
import type { WaitOptions } from './wait-options.js';
import { QueueClient } from './queue-client.js';

const DEFAULT_HEARTBEAT_S = 10;

/**
 * Acquires a seat, queueing for one if necessary. It rejects with an `AnteroomError` on a
 * non-retryable error, with the signal's reason on abort, and with an `AbortError` on `pagehide`.
 * After a reload, it resumes the previous page's ticket or session.
 */
export function waitForSeat(options: WaitOptions): Promise<Session> {
  return new Promise((resolve, reject) => {
    const { signal, heartbeatS = DEFAULT_HEARTBEAT_S, endOnClose = true } = options;
    signal?.throwIfAborted();
    if (!options.url || !options.key) throw new TypeError('waitForSeat needs a url and a key.');
    if (!(heartbeatS > 0)) throw new TypeError('heartbeatS must be a number above 0.');
    const waitController = new AbortController();
    const client = new QueueClient(options, waitController.signal);

    function abortWait(reason: unknown): void {
      waitController.abort();
      reject(reason);
      void client.cancelTicket();
    }
    const listenerOptions = { signal: waitController.signal };
    signal?.addEventListener('abort', () => abortWait(signal.reason), listenerOptions);
    globalThis.addEventListener?.(
      'pagehide',
      () => {
        client.saveForReload();
        abortWait(new DOMException('The page was left.', 'AbortError'));
      },
      listenerOptions,
    );

    client.acquireSeat().then(
      (ready) => {
        if (waitController.signal.aborted) return client.releaseUnusedSession(ready);
        waitController.abort();
        return resolve(startSession(client, ready, heartbeatS, endOnClose));
      },
      (error: unknown) => {
        abortWait(error);
        return client.releaseResources();
      },
    );
  });
}
