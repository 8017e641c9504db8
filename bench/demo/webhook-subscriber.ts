import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { verifyWebhook } from '../../libs/client/src/verify-webhook.js';
import type { Receiver } from '../../test/support/receiver.js';

/**
 * A backend that receives ticket webhooks. On `queue.claimable` it emits an event named by the
 * ticket id.
 */
export class WebhookSubscriber extends EventEmitter {
  readonly notify: { url: string; secret: string };
  verifiedCount = 0;
  rejectedCount = 0;

  constructor(receiver: Receiver) {
    super();
    this.setMaxListeners(Infinity);
    const secret = randomBytes(24).toString('hex');
    const { url } = receiver.createEndpoint(async (response, { text, headers }) => {
      const event = await verifyWebhook(text, headers, secret).catch(() => undefined);
      if (event) this.verifiedCount++;
      else this.rejectedCount++;
      if (event?.event === 'queue.claimable') this.emit(event.data.ticket);
      response.writeHead(event ? 204 : 401).end();
    });
    this.notify = { url, secret };
  }
}
