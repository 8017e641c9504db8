import { type Api, type Json, expectSuccess } from './api.js';
import { createTenant } from './tenants.js';

export const SESSIONS_PATH = '/api/v1/sessions';

/**
 * A seat queue client for one credential. Each method returns the body of a successful response.
 */
export function createSeatClient(api: Api) {
  return {
    api,
    mint: (body: object = {}, headers?: Record<string, string>) =>
      expectSuccess(api.post(SESSIONS_PATH, body, headers)),
    /** Mints, expects a `queued` response, and returns the ticket id. */
    async join(body: object = {}): Promise<string> {
      const reply = await expectSuccess(api.post(SESSIONS_PATH, body));
      if (reply.status !== 'queued')
        throw new Error('Expected status "queued", but the mint returned a session.');
      return reply.queue_ticket;
    },
    poll: (ticket: string, body: object = {}) =>
      expectSuccess(api.post(SESSIONS_PATH, { queue_ticket: ticket, ...body })),
    getStatus: (ticket: string) => expectSuccess(api.get(`${SESSIONS_PATH}/queue/${ticket}`)),
    cancel: (ticket: string) => expectSuccess(api.delete(`${SESSIONS_PATH}/queue/${ticket}`)),
    endSession: (session: Json) =>
      expectSuccess(api.delete(`${SESSIONS_PATH}/${session.session_id}`)),
    isLive: async (session: Json) =>
      (await api.get(`${SESSIONS_PATH}/${session.session_id}`)).status === 200,
  };
}

interface FleetOptions {
  settings?: object;
  /** By host. The default is one pod, `pod-a`, with one seat. */
  pods?: Record<string, object>;
  workspace?: object;
}

/** Creates a fleet, its pods and a tenant. The seat client uses the tenant's secret key. */
export async function createFleet(admin: Api, options: FleetOptions = {}) {
  const { settings, pods = { 'pod-a': { seats: 1 } }, workspace } = options;
  const { id } = await expectSuccess(
    admin.post('/api/v1/admin/fleets', { name: 'Test fleet', ...settings }),
  );
  const path = `/api/v1/admin/fleets/${id}`;
  const putPod = (host: string, body: object) =>
    expectSuccess(admin.put(`${path}/pods/${host}`, body));
  for (const [host, body] of Object.entries(pods)) await putPod(host, body);

  async function addTenant(fields: object = {}) {
    const tenant = await createTenant(admin, { fleet_id: id, ...fields });
    return { ...tenant, ...createSeatClient(tenant.secret) };
  }

  return {
    ...(await addTenant(workspace)),
    id: id as string,
    path,
    addTenant,
    putPod,
    removePod: (host: string) => expectSuccess(admin.delete(`${path}/pods/${host}`)),
    patch: (changes: object) => expectSuccess(admin.patch(path, changes)),
    drain: (body: object = {}) => expectSuccess(admin.post(`${path}/drain`, body)),
    getStats: async () => (await expectSuccess(admin.get(path))).stats,
  };
}

export type Fleet = Awaited<ReturnType<typeof createFleet>>;

/** Runs `count` calls in batches of 32, and returns their results in order. */
export async function runConcurrently<T>(count: number, call: (index: number) => Promise<T>) {
  const results: T[] = [];
  for (let from = 0; from < count; from += 32) {
    const size = Math.min(32, count - from);
    results.push(
      ...(await Promise.all(Array.from({ length: size }, (_, offset) => call(from + offset)))),
    );
  }
  return results;
}

/** Enqueues `count` tickets concurrently, and returns their ids in queue order. */
export async function enqueueTickets(fleet: Pick<Fleet, 'mint'>, count: number, body: object = {}) {
  const replies = await runConcurrently(count, () => fleet.mint(body));
  return replies
    .sort((a, b) => a.position - b.position)
    .map((reply) => reply.queue_ticket as string);
}

/** Each ticket's state and position, such as `claimable 1`. Resets the tickets' idle timeouts. */
export function getTicketStatuses(fleet: Pick<Fleet, 'getStatus'>, ...tickets: string[]) {
  return runConcurrently(tickets.length, async (index) => {
    const { state, position } = await fleet.getStatus(tickets[index]!);
    return position ? `${state} ${position}` : (state as string);
  });
}
