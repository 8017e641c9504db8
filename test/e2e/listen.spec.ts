import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { verifyWebhook } from '../../libs/client/src/index.js';
import { RedisService } from '../../src/infrastructure/redis/redis.service.js';
import { getCredentialsPath } from '../../src/bootstrap/seed/credentials-file.js';
import { LISTENER_ORIGIN } from '../../src/modules/webhooks/stream/dto/stream-message.dto.js';
import { useTestApp } from '../support/test-app.js';
import { type Api, getErrorSummary } from '../support/api.js';
import { openEventStream } from '../support/event-stream.js';
import { createFleet } from '../support/fleet.js';
import { startGateway } from '../support/gateway.js';
import { launch } from '../support/process.js';
import { type Receiver, resetConnection, startReceiver } from '../support/receiver.js';
import { findFreePort } from '../support/temp-resources.js';
import { startSecondNode } from '../support/second-node.js';
import { useCleanupStack } from '../support/cleanup-stack.js';
import { waitUntil } from '../support/wait-until.js';
import { createQueue } from '../support/walk-in.js';
import { createEndpoint } from '../support/webhooks.js';

const ROUTE = '/api/v1/webhook-listener';

const testApp = useTestApp();
const cleanups = useCleanupStack();
let receiver: Receiver;
beforeAll(async () => void (receiver = await startReceiver()));
afterAll(() => receiver.close());

const listRedisKeys = (workspaceId: string) =>
  testApp.server.app
    .get(RedisService)
    .sendCommand((redis) => redis.keys(`*listeners:${workspaceId}`));

describe('anteroom listen', () => {
  function startListener(args: string[], env: object = {}) {
    const { port: PORT } = new URL(testApp.server.url);
    const settings = { DATA_DIR: testApp.env.DATA_DIR, PORT, ...env };
    const command = launch(settings, { args: ['listen', ...args] });
    cleanups.defer(() => command.stop());
    const waitForOutput = (pattern: RegExp) => waitUntil(() => pattern.exec(command.output()));
    return {
      ...command,
      waitForOutput,
      secret: async () => (await waitForOutput(/whsec_\S+(?=\n)/))[0],
    };
  }

  test("a notify URL on the listener's origin is forwarded to its path, signed with its own secret", async () => {
    const fleet = await createFleet(testApp.admin);
    const local = receiver.createEndpoint();
    const args = ['--forward-to', local.url, '--key', fleet.secret.credential!, '--notify-only'];
    await startListener(args).secret();
    const session = await fleet.mint();
    const path = `${new URL(local.url).pathname}/queue?user=7`;
    const ticket = await fleet.join({ notify: { url: LISTENER_ORIGIN + path, secret: 'own' } });
    await fleet.endSession(session);

    const [{ text, headers }] = await local.waitFor(1);
    expect(await verifyWebhook(text, headers, 'own')).toMatchObject({
      event: 'queue.claimable',
      data: { ticket },
    });
    expect(local.received.map((request) => request.path)).toEqual([path]);
  });

  test('with the seed key, it forwards both event kinds in the format of real deliveries', async () => {
    const fleet = await createFleet(testApp.admin);
    const credentials = JSON.stringify({ secret_key: fleet.secret.credential });
    writeFileSync(getCredentialsPath(testApp.env.DATA_DIR!), credentials);
    const [local, remote] = [receiver.createEndpoint(), receiver.createEndpoint()];
    const endpoint = await createEndpoint(fleet.secret, remote, { events: ['session.started'] });
    const queue = await createQueue(fleet.secret, {
      webhook_url: remote.url,
      webhook_secret: endpoint.secret,
    });
    const command = startListener(['--forward-to', local.url]);
    const secret = await command.secret();

    await fleet.mint();
    await fleet.secret.post(`${queue.path}/entries`, '{"metadata":{"ë\u2028":9007199254740993}}');
    await queue.dequeue();
    for (const event of ['session.started', 'dequeued']) {
      const [[forwarded], [real]] = [await local.waitFor(1, event), await remote.waitFor(1, event)];
      expect(forwarded.text).toBe(real.text);
      expect(Object.keys(forwarded.headers).sort()).toEqual(Object.keys(real.headers).sort());
      expect(await verifyWebhook(forwarded.text, forwarded.headers, secret)).toEqual(real.body);
      expect(await verifyWebhook(real.text, real.headers, endpoint.secret)).toEqual(real.body);
      await command.waitForOutput(new RegExp(`${event} +200 in \\d+ ms`));
    }

    expect(await listRedisKeys(fleet.workspace.id)).not.toEqual([]);
    await command.stop('SIGKILL');
    await waitUntil(async () => (await listRedisKeys(fleet.workspace.id)).length === 0);
  });

  test('it survives a failing receiver and a lost connection, and exits on a revoked key', async () => {
    const fleet = await createFleet(testApp.admin, { pods: { 'pod-a': { seats: 9 } } });
    const gateway = await startGateway(testApp.server.url);
    cleanups.defer(gateway.close);
    const hook = receiver.createEndpoint(resetConnection, 200);
    const key = await fleet.issueKey('secret');
    const args = ['--forward-to', hook.url, '--url', gateway.url];
    const command = startListener(args, { ANTEROOM_KEY: key.credential });
    const secret = await command.secret();
    await fleet.mint();
    await command.waitForOutput(/session.started +failed: /);

    gateway.getRequests(/./)[0]!.response.destroy();
    await command.waitForOutput(/Disconnected[^]*Connected again/);
    await fleet.mint();
    const { text, headers } = (await hook.waitFor(2))[1]!;
    await verifyWebhook(text, headers, secret, { requireTimestamp: true });

    await testApp.admin.delete(`/api/v1/admin/keys/${key.keyId}`);
    await fleet.mint();
    expect(await command.exited).toBe(1);
    expect(command.output()).toMatch(/responded with status 401.*revoked/);
    expect(hook.filterByEvent()).toHaveLength(2);
  });

  test('the error for an unreachable server names its URL', async () => {
    const url = `http://127.0.0.1:${await findFreePort()}`;
    const command = startListener([
      '--forward-to',
      receiver.createEndpoint().url,
      '--url',
      url,
      '--key',
      'sk_1',
    ]);
    expect(await command.exited).toBe(1);
    expect(command.output()).toContain(`${url} cannot be reached`);
  });
});

describe('its route', () => {
  async function openSubscription(api: Api) {
    const stream = await openEventStream(api, ROUTE);
    cleanups.defer(stream.close);
    const { listening } = await stream.waitFor();
    const getEventTypes = () => stream.events.slice(1).map(({ request }) => request.event);
    const waitForEvent = (event: string) => waitUntil(() => getEventTypes().includes(event));
    return { ...stream, listening, getEventTypes, waitForEvent };
  }

  test('every node receives every event once, with no webhook set up anywhere', async () => {
    const second = await startSecondNode(testApp);
    cleanups.defer(second.stop);
    const fleet = await createFleet(testApp.admin, { settings: { position_throttle_s: 1 } });
    const queue = await createQueue(fleet.secret, { entry_ttl: 2 });
    await queue.addEntries(2);
    await fleet.mint();
    const [first] = [await fleet.join(), await fleet.join()];
    const listeners = [
      await openSubscription(fleet.secret),
      await openSubscription(second.via(fleet.secret)),
    ];

    await fleet.cancel(first);
    await queue.dequeue();
    await testApp.advanceClock(3000);
    const events = ['dequeued', 'expired', 'position_changed', 'queue.position'];
    for (const { getEventTypes, waitForEvent } of listeners) {
      await Promise.all(events.map(waitForEvent));
      // The session may have started just late enough for its event to be received.
      expect(
        getEventTypes()
          .filter((event) => event !== 'session.started')
          .sort(),
      ).toEqual(events);
    }
  });

  test("a listener receives only its own workspace's events, and only those it may read", async () => {
    const fleet = await createFleet(testApp.admin, { pods: { 'pod-a': { seats: 9 } } });
    const other = await fleet.addTenant();
    const [own, foreign] = [
      await openSubscription(fleet.secret),
      await openSubscription(other.secret),
    ];
    const limitedScope = await openSubscription(
      await fleet.issueKey('secret', { scopes: ['webhooks:manage'] }),
    );
    const queue = await createQueue(fleet.secret);
    await queue.join({ phone: '555-0100' });
    await queue.dequeue();
    await own.waitForEvent('dequeued');
    await Promise.all([fleet.mint(), other.mint()]);

    for (const { waitForEvent, getEventTypes } of [limitedScope, foreign]) {
      await waitForEvent('session.started');
      expect(getEventTypes()).toEqual(['session.started']);
    }
    const secrets = [own, foreign, limitedScope].map(({ listening }) => listening.signing_secret);
    expect(new Set(secrets).size).toBe(3);
  });

  test('a workspace has at most five subscribers, and closing one frees a slot', async () => {
    const { secret } = await createFleet(testApp.admin);
    const listeners = await Promise.all(Array.from({ length: 5 }, () => openSubscription(secret)));
    expect(await getErrorSummary(secret.get(ROUTE))).toBe('429 quota_exceeded');
    listeners[0]!.close();
    const admitted = await waitUntil(async () => {
      const stream = await openEventStream(secret, ROUTE);
      cleanups.defer(stream.close);
      return stream.status === 200 && stream;
    });
    expect(await admitted.waitFor()).toHaveProperty('listening');
  });

  test('a stopping server ends its streams, and unregisters their subscribers', async () => {
    const second = await startSecondNode(testApp);
    const { secret, workspace } = await createFleet(testApp.admin);
    await openSubscription(second.via(secret));
    await second.stop();
    expect(await listRedisKeys(workspace.id)).toEqual([]);
  });
});
