import { beforeAll, expect, test } from '@jest/globals';
import { type Api, expectSuccess, getErrorSummary } from '../support/api.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';

const testApp = useTestApp();
let api: Api;
beforeAll(async () => {
  api = (await createTenant(testApp.admin)).secret;
});

const OBJECT_PROTOTYPE_KEYS = ['__proto__', 'constructor', 'prototype', 'hasOwnProperty'];

async function createQueuePath(fields: object = {}) {
  const { id } = await expectSuccess(api.post('/v1/queues', { name: 'Pharmacy', ...fields }));
  return `/v1/queues/${id}`;
}

test.each(OBJECT_PROTOTYPE_KEYS)(
  'the unknown body field %s is a 400 that names it',
  async (key) => {
    const body = `{"name":"Pharmacy","${key}":{}}`;
    const created = await api.post('/v1/queues', body);
    const updated = await api.send('PATCH', await createQueuePath(), body);
    for (const reply of [created, updated]) {
      expect(await getErrorSummary(reply)).toBe('400 validation_error');
      expect(reply.body.error.details).toEqual({ field: key });
    }
  },
);

test.each(OBJECT_PROTOTYPE_KEYS)('the join field %s is stored like any other', async (key) => {
  const path = await createQueuePath({ self_join: true, join_fields: [key] });
  const publicPath = path.replace('/v1/', '/v1/public/');
  await expectSuccess(api.as().post(`${publicPath}/entries`, `{"metadata":{"${key}":"Mei"}}`));
  const { data } = await expectSuccess(api.get(`${path}/entries`));
  expect(Object.entries(data[0].metadata)).toEqual([[key, 'Mei']]);
});

test('a length limit counts code points, variation selectors included', async () => {
  await createQueuePath({ name: '😀'.repeat(128) });
  const reply = await api.post('/v1/queues', { name: '\u2764\uFE0F'.repeat(65) });
  expect(reply.body.error.message).toBe('name must be a string of 1 to 128 characters.');
});

test("an invalid body does not reveal whether another workspace's queue exists", async () => {
  const path = await createQueuePath();
  await expectSuccess(api.get(path));
  const otherApi = (await createTenant(testApp.admin)).secret;
  for (const targetPath of [path, '/v1/queues/q_missing']) {
    // The first request reads the queue from SQL, and the second from the cache.
    for (const source of ['SQL', 'cache']) {
      const error = await getErrorSummary(otherApi.send('PATCH', targetPath, { open: 'yes' }));
      expect({ source, error }).toEqual({ source, error: '400 validation_error' });
    }
  }
});
