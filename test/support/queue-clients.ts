import {
  type Progress,
  type Session,
  waitForSeat,
  type WaitOptions,
} from '../../libs/client/src/index.js';
import type { TestApp } from './test-app.js';
import { createFleet } from './fleet.js';
import { startGateway } from './gateway.js';
import { useCleanupStack } from './cleanup-stack.js';
import { waitUntil } from './wait-until.js';

export const MINT_REQUEST = /^POST .*sessions$/;
export const POLL_REQUEST = /^GET .*queue\/[^/]+$/;
export const STREAM_REQUEST = /^GET .*events/;

/** Returns a factory of `waitForSeat` fixtures, each cleaned up after its test. */
export function useQueueClients(testApp: TestApp) {
  const cleanups = useCleanupStack();

  /** A one-seat fleet behind a gateway. `holder` occupies the seat unless `free` is set. */
  return async function createFixture({ free = false, settings = {}, workspace = {} } = {}) {
    const fleet = await createFleet(testApp.admin, {
      settings: { retry_after_s: 1, ...settings },
      workspace,
    });
    const holder = free ? undefined : await fleet.mint();
    const key = (await fleet.issueKey('publishable')).credential!;
    const gateway = await startGateway(testApp.server.url);
    cleanups.defer(gateway.close);

    function startClient(options: Partial<WaitOptions> = {}) {
      const progress: Progress[] = [];
      const abortController = new AbortController();
      const session = waitForSeat({
        url: gateway.url,
        key,
        signal: abortController.signal,
        onProgress: (update) => progress.push(update),
        ...options,
      });
      const settled = session.catch((): Session | undefined => undefined);
      cleanups.defer(async () => {
        abortController.abort();
        await (await settled)?.end();
      });
      return {
        session,
        progress,
        abort: (reason?: unknown) => abortController.abort(reason),
        ticket: () => waitUntil(() => progress.find((update) => 'ticket' in update)?.ticket),
      };
    }

    const waitForStream = (count = 1) =>
      waitUntil(
        () =>
          gateway.getRequests(STREAM_REQUEST).filter((each) => each.response.headersSent)[
            count - 1
          ],
      );
    return { fleet, holder, gateway, startClient, waitForStream };
  };
}
