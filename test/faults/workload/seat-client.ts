import { setTimeout as delay } from 'node:timers/promises';
import { SESSIONS_PATH } from '../../support/fleet.js';
import type { SeededRandom } from '../seeded-random.js';
import type { RecordingClient } from './recording-client.js';

/**
 * Waits for a seat by mint polls, status reads or a stream, holds it briefly, and ends the session.
 */
export async function runSeatClient(
  client: RecordingClient,
  random: SeededRandom,
  persona: string | undefined,
) {
  const { behavior, priority } = client.clientRun;
  const mint = (queue_ticket?: string) =>
    client.retryUntilResponse('mint', {
      method: 'POST',
      path: SESSIONS_PATH,
      body: { persona, priority, queue_ticket },
      isIdempotent: !queue_ticket,
    });

  let { body } = await mint();
  const ticket = body.queue_ticket;
  const path = `${SESSIONS_PATH}/queue/${ticket}`;
  const waitMethod =
    behavior === 'stall' ? 'reads' : random.pick(['mints', 'reads', 'reads', 'streams']);
  const exitAtMs = Date.now() + random.nextFloat(0, 2000);

  while (!body.session_id) {
    if (body.error || (body.state === 'expired' && !body.claimed)) return;
    if (behavior === 'abandon' && Date.now() > exitAtMs) return;
    if (behavior === 'cancel' && Date.now() > exitAtMs) {
      return void (await client.retryUntilResponse('cancel', { method: 'DELETE', path }));
    }
    const shouldClaim = body.claimed || (body.state === 'claimable' && behavior !== 'stall');
    if (!shouldClaim && waitMethod === 'streams') await client.readStream(`${path}/events`, 800);
    else if (!shouldClaim) await client.waitForNextPoll(random.nextFloat(20, 120));
    const readStatus = () => client.retryUntilResponse('read', { method: 'GET', path });
    ({ body } = await (shouldClaim || waitMethod === 'mints' ? mint(ticket) : readStatus()));
  }

  // Repeats the claim, as a client does whose response was lost.
  if (ticket && random.nextBoolean(0.2)) await mint(ticket);
  await delay(random.nextFloat(100, 1200));
  await client.retryUntilResponse('end', {
    method: 'DELETE',
    path: `${SESSIONS_PATH}/${body.session_id}`,
  });
}
