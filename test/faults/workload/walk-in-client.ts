import type { SeededRandom } from '../seeded-random.js';
import type { RecordingClient } from './recording-client.js';

/** Joins a walk-in queue, and sends heartbeats until the entry has finished. */
export async function runWalkInClient(
  client: RecordingClient,
  random: SeededRandom,
  queuePath: string,
) {
  const { behavior, id } = client.clientRun;
  let { body } = await client.retryUntilResponse('join', {
    method: 'POST',
    path: `${queuePath}/entries`,
    body: { metadata: { clientRun: id } },
    isIdempotent: true,
  });
  const path = `${queuePath}/entries/${body.id}`;
  const exitAtMs = Date.now() + random.nextFloat(0, 2000);

  while (body.position) {
    if (behavior === 'abandon' && Date.now() > exitAtMs) return;
    if (behavior === 'cancel' && Date.now() > exitAtMs) {
      return void (await client.retryUntilResponse('cancel', { method: 'DELETE', path }));
    }
    const shouldConfirm = body.state === 'confirmation_required' && behavior !== 'stall';
    if (!shouldConfirm) await client.waitForNextPoll(random.nextFloat(100, 400));
    const route = shouldConfirm ? 'confirm' : 'heartbeat';
    ({ body } = await client.retryUntilResponse('heartbeat', {
      method: 'POST',
      path: `${path}/${route}`,
    }));
  }
}
