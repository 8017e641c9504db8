import type { MockEndpoint } from '../../test/support/receiver.js';

/** The time from calling `trigger` until `endpoint` has received `count` requests for `event`. */
export async function measureDeliveryMs(
  endpoint: MockEndpoint,
  { event, count = 1 }: { event: string; count?: number },
  trigger: () => Promise<unknown>,
): Promise<number> {
  let timer: NodeJS.Timeout | undefined;
  const arrived = new Promise<number>((resolve, reject) => {
    let remainingCount = count;
    timer = setTimeout(
      () =>
        reject(
          new Error(
            `Timed out after 120 s: ${remainingCount} of ${count} ${event} events not received.`,
          ),
        ),
      120_000,
    );
    endpoint.respondWith((response, { body, atMs }) => {
      response.end();
      endpoint.received.length = 0;
      if ((body as { event: string }).event === event && --remainingCount === 0) resolve(atMs);
    });
  });
  const startedMs = performance.now();
  const [arrivedMs] = await Promise.all([arrived, trigger()]).finally(() => clearTimeout(timer));
  return arrivedMs - startedMs;
}
