import { setTimeout as delay } from 'node:timers/promises';
import type { SeededRandom } from '../seeded-random.js';
import type { RecordingClient } from './recording-client.js';

const MAX_TRANSFER_COUNT = 3;

/** Joins one of two queues, transfers the entry back and forth, reads it, and removes it. */
export async function runTransferClient(
  client: RecordingClient,
  random: SeededRandom,
  queueIds: string[],
) {
  let response = await client.retryUntilResponse('join', {
    method: 'POST',
    path: `/v1/queues/${random.shuffle(queueIds)[0]}/entries`,
    body: { metadata: { clientRun: client.clientRun.id } },
    isIdempotent: true,
  });
  const getPath = () => `/v1/queues/${response.body.queue_id}/entries/${response.body.id}`;

  const transferCount = Math.ceil(random.nextFloat(0, MAX_TRANSFER_COUNT));
  for (let count = 0; count < transferCount && response.status === 201; count++) {
    await delay(random.nextFloat(50, 250));
    response = await client.retryUntilResponse('transfer', {
      method: 'POST',
      path: `${getPath()}/transfer`,
      body: { queue_id: queueIds.find((id) => id !== response.body.queue_id) },
      isIdempotent: true,
    });
  }
  if (response.status !== 201) return;
  await client.retryUntilResponse('read', { method: 'GET', path: getPath() });
  await client.retryUntilResponse('cancel', { method: 'DELETE', path: getPath() });
}
