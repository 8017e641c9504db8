import { describe, expect, test } from '@jest/globals';
import { useTestApp } from '../support/test-app.js';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { createFleet, SESSIONS_PATH, getTicketStatuses } from '../support/fleet.js';

const testApp = useTestApp();
const { admin } = testApp;
const FLEETS = '/api/v1/admin/fleets';
const createEmptyFleet = () => createFleet(admin, { pods: {} });
const createNestedJson = (depth: number) =>
  `{"x":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
const createNotifyBody = (url: string, secret?: string) =>
  JSON.stringify({ notify: { url, secret } });

describe('common request variations are accepted', () => {
  const BODY = '{"persona":"méi"}';

  test.each([
    ['no Content-Type', BODY, undefined],
    ["curl's form type", BODY, 'application/x-www-form-urlencoded'],
    ["a beacon's text type", BODY, 'text/plain;charset=UTF-8'],
    ['a Content-Type that is no type', BODY, 'json'],
    ['a byte-order mark', `\uFEFF${BODY}`, 'application/json'],
    ['Windows line ends', `\r\n${BODY}\r\n`, 'application/json'],
    ['null for what is absent', '{"persona":"méi","notify":null,"priority":null}', undefined],
    ['fields that the mint does not know', '{"persona":"méi","avatar":{"id":1}}', undefined],
  ])('with %s', async (_, body, type) => {
    const fleet = await createEmptyFleet();
    await expectSuccess(fleet.api.post(SESSIONS_PATH, body, type ? { 'content-type': type } : {}));
    expect((await fleet.getStats()).by_persona).toEqual({ méi: 1 });
  });

  test('with an empty body, whether or not it says that it is JSON', async () => {
    const fleet = await createEmptyFleet();
    for (const headers of [{}, { 'content-type': 'application/json' }] as Record<
      string,
      string
    >[]) {
      const { queue_ticket } = await expectSuccess(fleet.api.post(SESSIONS_PATH, '', headers));
      await expectSuccess(fleet.api.delete(`${SESSIONS_PATH}/queue/${queue_ticket}`, headers));
      expect(await getTicketStatuses(fleet, queue_ticket)).toEqual(['expired']);
    }
  });

  test('with a body on a route that takes none', async () => {
    const fleet = await createEmptyFleet();
    const ticket = await fleet.join();
    expect((await fleet.api.send('DELETE', `${SESSIONS_PATH}/queue/${ticket}`, 'bye')).status).toBe(
      204,
    );
    expect(await getTicketStatuses(fleet, ticket)).toEqual(['expired']);
  });

  test('with Bearer and a ticket in any letter case', async () => {
    const fleet = await createEmptyFleet();
    const ticket = await fleet.join();
    const headers = { authorization: `bEARER ${fleet.api.credential}` };
    const reply = await expectSuccess(
      fleet.api.post(SESSIONS_PATH, { queue_ticket: ticket.toUpperCase() }, headers),
    );
    expect(reply).toMatchObject({ queue_ticket: ticket, position: 1 });
    expect(await getTicketStatuses(fleet, ticket.toUpperCase())).toEqual(['waiting 1']);
    await fleet.cancel(ticket.toUpperCase());
    expect(await getTicketStatuses(fleet, ticket)).toEqual(['expired']);
  });
});

describe('an error names its cause', () => {
  const base = 'https://127.0.0.1:1/';

  test.each([
    ['{"persona":', '400 invalid_json', 'JSON'],
    ['persona=mei', '400 invalid_json', 'JSON'],
    ['[]', '400 validation_error', 'object'],
    ['{"persona":7}', '400 validation_error', 'persona'],
    ['{"persona":"\\ud800"}', '400 validation_error', 'persona'],
    ['{"priority":"1"}', '400 validation_error', 'priority'],
    ['{"notify":"yes"}', '400 validation_error', 'notify'],
  ])('%s is %s', async (body, expected, cause) => {
    const reply = await (await createEmptyFleet()).api.post(SESSIONS_PATH, body);
    expect(await getErrorSummary(reply)).toBe(expected);
    expect(reply.body.error.message).toContain(cause);
  });

  test.each([
    ['KiB', 65_536, (size: number) => '{}'.padEnd(size), '413 payload_too_large'],
    ['deep', 32, createNestedJson, '400 validation_error'],
    ['persona', 128, (size) => `{"persona":"${'é'.repeat(size)}"}`, '400 validation_error'],
    [
      'notify.url',
      2048,
      (size) => createNotifyBody(base.padEnd(size, 'x')),
      '400 validation_error',
    ],
    [
      'notify.secret',
      256,
      (size) => createNotifyBody(base, 'x'.repeat(size)),
      '400 validation_error',
    ],
  ])('the limit that says %s is %i', async (cause, limit, bodyOf, expected) => {
    const { api } = await createEmptyFleet();
    expect((await api.post(SESSIONS_PATH, bodyOf(limit))).status).toBe(202);
    const reply = await api.post(SESSIONS_PATH, bodyOf(limit + 1));
    expect(await getErrorSummary(reply)).toBe(expected);
    expect(reply.body.error.message).toContain(cause);
  });

  test('a management route rejects an unknown field by name', async () => {
    const { status, body } = await admin.post(FLEETS, { name: 'Avatars', pasued: true });
    expect([status, body.error.details]).toEqual([400, { field: 'pasued' }]);
  });

  test('a missing credential is a 401, and a missing scope a 403', async () => {
    const { api } = await createEmptyFleet();
    expect(await getErrorSummary(api.as().post(SESSIONS_PATH))).toBe('401 unauthorized');
    expect(await getErrorSummary(api.as('sk_unknown').post(SESSIONS_PATH))).toBe(
      '401 unauthorized',
    );
    expect(await getErrorSummary(api.get(FLEETS))).toBe('403 forbidden');
  });

  test.each(['/nowhere', `${FLEETS}/fleet_unknown`, `${FLEETS}/%00`])(
    '%s is a 404',
    async (path) => {
      expect(await getErrorSummary(admin.get(path))).toBe('404 not_found');
    },
  );
});

test('a list is paginated by cursor, at most 200 items per page', async () => {
  await Promise.all([createEmptyFleet(), createEmptyFleet(), createEmptyFleet()]);
  const all = await expectSuccess(admin.get(`${FLEETS}?limit=200`));
  const first = await expectSuccess(admin.get(`${FLEETS}?limit=2`));
  const rest = await expectSuccess(admin.get(`${FLEETS}?limit=200&cursor=${first.next_cursor}`));
  expect(first.data).toHaveLength(2);
  expect({ ...rest, data: [...first.data, ...rest.data] }).toEqual({ ...all, next_cursor: null });
  expect(await getErrorSummary(admin.get(`${FLEETS}?limit=201`))).toBe('400 validation_error');
});
