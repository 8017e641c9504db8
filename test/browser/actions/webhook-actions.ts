import { type Api, expectSuccess } from '../../support/api.js';
import { createFleet } from '../../support/fleet.js';
import type { MockEndpoint } from '../../support/receiver.js';
import { createTenant } from '../../support/tenants.js';
import { waitUntil } from '../../support/wait-until.js';
import { createQueue } from '../../support/walk-in.js';
import { createEndpoint, ENDPOINTS_PATH } from '../../support/webhooks.js';
import type { ActionContext, ActionTable } from './action-table.js';
import {
  CHANGED_TEXT,
  createName,
  createTarget,
  describeCreation,
  describeDeletion,
  describeEdit,
  getConsoleLocation,
} from './fixtures.js';

const PING = { submit: 'Send test ping', successText: 'The ping succeeded' };
const REPLAY = { submit: 'Replay', successText: 'is being sent again' };
const RECOVERY = {
  open: 'Recover failed',
  submit: 'Recover',
  successText: 'Sending 1 delivery again.',
};

async function createEndpointTarget({ admin, receiver }: ActionContext) {
  const { secret } = await createTenant(admin);
  const endpoint = await createEndpoint(secret, receiver.createEndpoint());
  const change = { events: ['queue.*'] };
  return { endpoint, ...createTarget(secret, `webhooks/${endpoint.id}`, endpoint.path, change) };
}

function describeEndpointCreation({ receiver }: ActionContext, secret: Api) {
  const name = createName();
  return {
    ...describeCreation(secret, 'webhooks', ENDPOINTS_PATH, name),
    open: 'New endpoint',
    fields: { URL: `${receiver.createEndpoint().url}/${name}`, 'queue.claimable': true as const },
    successText: 'Copy it now',
    changeConcurrently: () => createEndpoint(secret, receiver.createEndpoint()),
  };
}

/** Waits until the one delivery of `ownerPath` has failed, and returns a counter of its resends. */
async function trackResends(api: Api, ownerPath: string, hook: MockEndpoint) {
  const getDelivery = async () => (await expectSuccess(api.get(`${ownerPath}/deliveries`))).data[0];
  await waitUntil(async () => (await getDelivery()).attempts.length === 1);
  return async () => {
    // A resent delivery is due at once; the retry of the first attempt is not.
    await waitUntil(async () => {
      const { next_attempt_at: dueAt } = await getDelivery();
      return dueAt === null || Date.parse(dueAt) > Date.now();
    });
    return hook.received.length - 1;
  };
}

/** An endpoint with one failed delivery. Another user disables it. */
async function createFailedEndpointTarget({ admin, receiver }: ActionContext) {
  const fleet = await createFleet(admin);
  const hook = receiver.createEndpoint(500, 200);
  const { id, path } = await createEndpoint(fleet.secret, hook, { events: ['session.started'] });
  await fleet.mint();
  return {
    ...createTarget(fleet.secret, `webhooks/${id}`, path, { enabled: false }),
    conflictText: 'This endpoint is disabled. Enable it first.',
    countEffects: await trackResends(fleet.secret, path, hook),
  };
}

async function createQueueTarget(admin: Api, hook: MockEndpoint) {
  const { secret } = await createTenant(admin);
  const queue = await createQueue(secret, { webhook_url: hook.url, on_events: ['dequeued'] });
  return { queue, ...createTarget(secret, `queues/${queue.id}/deliveries`, queue.path) };
}

/** A walk-in queue with one failed delivery. */
async function createFailedQueueTarget({ admin, receiver }: ActionContext) {
  const hook = receiver.createEndpoint(500, 200);
  const { queue, ...target } = await createQueueTarget(admin, hook);
  await queue.join();
  await queue.dequeue();
  return { ...target, countEffects: await trackResends(target.api, queue.path, hook) };
}

async function describeRotationEnd(context: ActionContext) {
  const target = await createEndpointTarget(context);
  const rotateSecret = () => expectSuccess(target.api.post(`${target.path}/rotate-secret`));
  return { ...describeEdit(target, 'overlap_ends_at', null), changeConcurrently: rotateSecret };
}

export const WEBHOOK_ACTIONS: ActionTable = {
  'Endpoints_create: creating an endpoint': async (context) =>
    describeEndpointCreation(context, (await createTenant(context.admin)).secret),
  async 'Endpoints_create: creating an endpoint in the portal'(context) {
    const { secret, issueKey } = await createTenant(context.admin);
    const parentKey = await issueKey('secret');
    const { token } = await expectSuccess(parentKey.post('/api/v1/portal-sessions'));
    return {
      ...describeEndpointCreation(context, secret),
      url: `${secret.baseUrl()}/portal#${token}`,
      changeConcurrently: () => expectSuccess(secret.delete(`/api/v1/keys/${parentKey.keyId}`)),
      conflictText: 'This link does not work',
    };
  },
  'Endpoints_update: editing an endpoint’s headers': async (context) => ({
    ...describeEdit(await createEndpointTarget(context), 'headers', ['x-team']),
    open: 'Edit',
    isAdvanced: true,
    fields: { 'Request headers': 'x-team: billing' },
  }),
  'Endpoints_update: disabling an endpoint': async (context) => ({
    ...describeEdit(await createEndpointTarget(context), 'enabled', false),
    open: 'Disable',
    submit: 'Disable',
    successText: 'This endpoint is disabled',
  }),
  async 'Endpoints_update: enabling an endpoint'(context) {
    const target = await createEndpointTarget(context);
    await target.endpoint.patch({ enabled: false });
    return {
      ...describeEdit(target, 'enabled', true),
      open: 'Enable',
      submit: 'Enable',
      successText: /^Enabled$/,
    };
  },
  'Endpoints_delete: deleting an endpoint': async (context) =>
    describeDeletion(await createEndpointTarget(context)),
  async 'Endpoints_rotateSecret: rotating a secret'(context) {
    const { endpoint, ...target } = await createEndpointTarget(context);
    return {
      ...target,
      open: 'Rotate secret',
      submit: 'Rotate',
      successText: 'Copy it now',
      conflictText: CHANGED_TEXT,
      // Each secret that is in its overlap adds one signature.
      async countEffects() {
        await endpoint.ping();
        const { headers } = endpoint.hook.received.at(-1)!;
        return String(headers['webhook-signature']).split(' ').length - 1;
      },
    };
  },
  async 'Endpoints_finishRotation: finishing a rotation'(context) {
    const fixture = await describeRotationEnd(context);
    await expectSuccess(fixture.api.post(`${fixture.path}/rotate-secret`));
    return {
      ...fixture,
      open: 'Finish rotation',
      submit: 'Finish',
      successText: 'Only the newest secret',
    };
  },
  'Endpoints_finishRotation: finishing a rotation beside its new secret': async (context) => ({
    ...(await describeRotationEnd(context)),
    open: 'Rotate secret',
    review: 'Rotate',
    submit: 'Finish rotation',
    recovery: 'resubmit',
    successText: 'It signs every delivery from now on',
  }),
  async 'PortalSessions_create: creating a portal link'({ admin, receiver }) {
    const { secret } = await createTenant(admin);
    return {
      ...getConsoleLocation(secret, 'webhooks'),
      open: 'Portal link',
      fields: { 'It works for': 'A day' },
      submit: 'Create',
      successText: 'Copy it now',
      changeConcurrently: () => createEndpoint(secret, receiver.createEndpoint()),
      // The server stores no portal token, so an effect is a distinct token in a reply.
      countEffects: async (getReplies) => new Set(await getReplies()).size,
    };
  },

  async 'EndpointDeliveries_ping: pinging an endpoint'(context) {
    const { endpoint, ...target } = await createEndpointTarget(context);
    return { ...target, ...PING, countEffects: async () => endpoint.hook.received.length };
  },
  'EndpointDeliveries_replay: replaying an endpoint’s delivery': async (context) => ({
    ...(await createFailedEndpointTarget(context)),
    ...REPLAY,
  }),
  'EndpointDeliveries_recover: recovering an endpoint’s deliveries': async (context) => ({
    ...(await createFailedEndpointTarget(context)),
    ...RECOVERY,
  }),

  async 'QueueDeliveries_ping: pinging a queue’s webhook'({ admin, receiver }) {
    const hook = receiver.createEndpoint();
    return {
      ...(await createQueueTarget(admin, hook)),
      ...PING,
      countEffects: async () => hook.received.length,
    };
  },
  'QueueDeliveries_replay: replaying a queue’s delivery': async (context) => ({
    ...(await createFailedQueueTarget(context)),
    ...REPLAY,
  }),
  'QueueDeliveries_recover: recovering a queue’s deliveries': async (context) => ({
    ...(await createFailedQueueTarget(context)),
    ...RECOVERY,
  }),
};
