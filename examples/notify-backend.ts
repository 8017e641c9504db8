// Waits for one seat by webhook, claims it, prints the session, and ends it.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { verifyWebhook } from 'anteroom/client';

const { ANTEROOM_URL = 'http://127.0.0.1:3000', SECRET_KEY, PORT = '8080' } = process.env;
const { NOTIFY_URL = 'https://listen.invalid/hooks/queue' } = process.env;
if (!SECRET_KEY) throw new Error('SECRET_KEY is required.');

/** Below the fleet's claim_window_s (45), so that a lost webhook does not cost the seat. */
const FALLBACK_POLL_MS = 20_000;
const notify = { url: NOTIFY_URL, secret: randomUUID() };
/** If a response is lost, the retry gets the same ticket or session. */
const idempotencyKey = randomUUID();
let notification = Promise.withResolvers<unknown>();

const server = createServer(async (request, response) => {
  try {
    const { event } = await verifyWebhook(await buffer(request), request.headers, notify.secret);
    if (event !== 'queue.position') notification.resolve(event);
    response.writeHead(204).end();
  } catch {
    response.writeHead(401).end();
  }
}).listen(Number(PORT), '127.0.0.1');
await once(server, 'listening');

type MintReply =
  { status: 'queued'; queue_ticket: string } | { status: 'ready'; session_id: string };

/** Joins, polls or claims. Returns null if the request should be retried. */
async function sendMint(ticket?: string): Promise<MintReply | null> {
  const response = await fetch(`${ANTEROOM_URL}/api/v1/sessions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${SECRET_KEY}`, 'idempotency-key': idempotencyKey },
    // A poll without `notify` would remove it from the ticket.
    body: JSON.stringify({ queue_ticket: ticket, notify }),
    signal: AbortSignal.timeout(10_000),
  }).catch(console.error);
  if (!response || response.status >= 500) return null;
  if (!response.ok)
    throw new Error(`The mint returned ${response.status}: ${await response.text()}`);
  return response.json();
}

async function waitForSessionId(): Promise<string> {
  for (let ticket: string | undefined; ;) {
    // Replaced before the mint, so that a webhook that arrives during it is not missed.
    notification = Promise.withResolvers();
    const reply = await sendMint(ticket);
    if (reply) console.log(JSON.stringify(reply));
    if (reply?.status === 'ready') return reply.session_id;
    ticket = reply?.queue_ticket ?? ticket;
    const timeout = setTimeout(reply ? FALLBACK_POLL_MS : 3000, undefined, { ref: false });
    await Promise.race([notification.promise, timeout]);
  }
}

const sessionId = await waitForSessionId();
// Use the seat here. Then free it for the next ticket.
await fetch(`${ANTEROOM_URL}/api/v1/sessions/${sessionId}`, {
  method: 'DELETE',
  headers: { authorization: `Bearer ${SECRET_KEY}` },
});
server.close();
