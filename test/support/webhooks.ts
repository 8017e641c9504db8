import { createHmac } from 'node:crypto';
import { getQueueToken } from '@nestjs/bullmq';
import type { Queue } from 'bullmq';
import { RETRY_QUEUE } from '../../src/modules/webhooks/delivery/job-options.js';
import type { TestApp } from './test-app.js';
import { type Api, type Json, expectSuccess } from './api.js';
import type { MockEndpoint } from './receiver.js';
import { waitUntil } from './wait-until.js';

export const ENDPOINTS_PATH = '/api/v1/webhook-endpoints';

/** What a receiver expects in `x-signature-256`. */
export function computeReferenceSignature(secret: string, rawBody: string) {
  return `sha256=${createHmac('sha256', secret).update(rawBody).digest('hex')}`;
}

/** The BullMQ queue of retries. A job's id is its delivery's. */
export function getRetryQueue({ server }: TestApp) {
  return server.app.get<Queue>(getQueueToken(RETRY_QUEUE));
}

/** Creates a webhook endpoint for the mock's URL, by default subscribed to every event. */
export async function createEndpoint(key: Api, hook: MockEndpoint, fields: object = {}) {
  const created = await expectSuccess(
    key.post(ENDPOINTS_PATH, { url: hook.url, events: ['*'], ...fields }),
  );
  const path = `${ENDPOINTS_PATH}/${created.id}`;
  const listDeliveries = async (status = ''): Promise<Json[]> =>
    (await expectSuccess(key.get(`${path}/deliveries?limit=200&status=${status}`))).data;
  return {
    id: created.id as string,
    secret: created.signing_secret as string,
    path,
    hook,
    listDeliveries,
    read: () => expectSuccess(key.get(path)),
    patch: (changes: object) => expectSuccess(key.patch(path, changes)),
    /** Takes at least a millisecond, so that pings are logged in the order they were sent. */
    async ping() {
      const startedMs = Date.now();
      await waitUntil(() => Date.now() > startedMs);
      return expectSuccess(key.post(`${path}/test`));
    },
    /** Waits until the log has `count` deliveries with `status`, and returns them. */
    async waitForDeliveries(status: string, count = 1, timeoutMs?: number) {
      await waitUntil(async () => (await listDeliveries(status)).length >= count, timeoutMs);
      return listDeliveries(status);
    },
  };
}
