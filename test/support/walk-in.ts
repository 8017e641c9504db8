import { getShard } from '../../src/infrastructure/redis/shards.js';
import { type Api, type Json, expectSuccess } from './api.js';
import type { MockEndpoint } from './receiver.js';

/** Creates a walk-in queue, and returns helpers that call it with the key of `api`. */
export async function createQueue(api: Api, settings: object = {}) {
  const view: Json = await expectSuccess(
    api.post('/v1/queues', { name: 'Front desk', ...settings }),
  );
  const path = `/v1/queues/${view.id}`;
  const getEntryPath = (entry: Json) => `${path}/entries/${entry.id}`;
  const join = (metadata?: unknown) => expectSuccess(api.post(`${path}/entries`, { metadata }));

  return {
    id: view.id as string,
    view,
    path,
    publicPath: `/v1/public/queues/${view.id}`,
    getEntryPath,
    join,
    joinWith: (body: object) => expectSuccess(api.post(`${path}/entries`, body)),
    /** Adds `count` entries sequentially. */
    async addEntries(count: number) {
      const entries: Json[] = [];
      while (entries.length < count) entries.push(await join());
      return entries;
    },
    dequeue: (body: object = {}) => expectSuccess(api.post(`${path}/dequeue`, body)),
    getEntry: (entry: Json) => expectSuccess(api.get(getEntryPath(entry))),
    removeEntry: (entry: Json) => expectSuccess(api.delete(getEntryPath(entry))),
    confirm: (entry: Json) => expectSuccess(api.post(`${getEntryPath(entry)}/confirm`)),
    heartbeat: (entry: Json) => expectSuccess(api.post(`${getEntryPath(entry)}/heartbeat`)),
    requeue: (entry: Json, to: string) =>
      expectSuccess(api.post(`${getEntryPath(entry)}/requeue`, { to })),
    complete: (entry: Json, outcome: string) =>
      expectSuccess(api.post(`${getEntryPath(entry)}/complete`, { outcome })),
    updateSettings: (patch: object) => expectSuccess(api.patch(path, patch)),
    /** The numbers of the first 200 entries that are queued, or in `state`. */
    async listNumbers(state?: string): Promise<number[]> {
      const page = await expectSuccess(
        api.get(`${path}/entries?limit=200${state ? `&state=${state}` : ''}`),
      );
      return page.data.map((entry: Json) => entry.number);
    },
  };
}

export type WalkInQueue = Awaited<ReturnType<typeof createQueue>>;

export async function createQueueOnOtherShard(
  api: Api,
  { id }: WalkInQueue,
  settings: object = {},
) {
  for (;;) {
    const queue = await createQueue(api, settings);
    if (getShard(queue.id) !== getShard(id)) return queue;
  }
}

/** The JSON route behind an entry's `status_url`. */
export function getTokenPath(entry: Json) {
  return `/v1/public/entries/${entry.status_url.split('/').at(-1)}`;
}

/** The event type and its main field, such as `position_changed 2` or `expired ttl`. */
export function summarizeEvent({ event, position, reason, counter }: Json) {
  return [event, position ?? reason ?? counter ?? []].flat().join(' ');
}

/** Summaries of the events that `endpoint` received for `entry`, in order. */
export function getEntryEvents(endpoint: MockEndpoint, entry: Json) {
  return endpoint.received
    .filter(({ body }) => body.entry_id === entry.id)
    .map(({ body }) => summarizeEvent(body));
}
