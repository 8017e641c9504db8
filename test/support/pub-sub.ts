import { PubSubService } from '../../src/infrastructure/redis/pub-sub.service.js';
import type { Server } from '../../src/bootstrap/server.js';

/** Bounds the wait, so that a test that disconnects a node does not hang. */
const MAX_WAIT_MS = 250;

/**
 * An invalidation reaches other nodes shortly after the HTTP response, so a test's next request
 * could race it. This makes `publish` wait until every node has received the message.
 */
export function awaitPubSubDelivery(nodes: Server[]) {
  const services = nodes.map(({ app }) => app.get(PubSubService));
  for (const sender of services) {
    const publish = sender.publish.bind(sender);
    sender.publish = async (channel, message) => {
      const received = services.map((node) => waitForMessage(node, channel, message));
      await publish(channel, message);
      await Promise.all(received);
    };
  }
}

function waitForMessage(node: PubSubService, channel: string, message: string) {
  const listeners = node['emitter'].setMaxListeners(0);
  return new Promise<void>((resolve) => {
    const timer = setTimeout(() => listener(message), MAX_WAIT_MS);
    function listener(received: string) {
      if (received !== message) return;
      clearTimeout(timer);
      listeners.off(channel, listener);
      resolve();
    }
    listeners.on(channel, listener);
  });
}
