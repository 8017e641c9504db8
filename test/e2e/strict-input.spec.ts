import { beforeAll, describe, expect, test } from '@jest/globals';
import { expectSuccess, getErrorSummary, type Reply } from '../support/api.js';
import { createFleet, type Fleet, getTicketStatuses, SESSIONS_PATH } from '../support/fleet.js';
import { createSigner } from '../support/issuer.js';
import { listOperations, type Operation } from '../support/operations.js';
import { useTestApp } from '../support/test-app.js';
import { createQueue } from '../support/walk-in.js';

const testApp = useTestApp();
const { admin } = testApp;
let fleet: Fleet;

beforeAll(async () => void (fleet = await createFleet(admin, { pods: {} })));

async function summarizeRejection(pending: Promise<Reply>) {
  const { status, body } = await pending;
  return `${status} ${body?.error?.details?.field}`;
}

describe('every route but the mint, the status read, the cancel and public reads', () => {
  let operations: Operation[];

  beforeAll(async () => {
    operations = (await listOperations(admin)).filter(
      ({ scopes, isPublic, method }) =>
        !scopes.includes('session:connect') && !(isPublic && method === 'GET'),
    );
    expect(operations.length).toBeGreaterThan(70);
  });

  function sendRequest({ method, path, scopes }: Operation, query: string, body?: unknown) {
    const api = scopes.includes('operator') ? admin : fleet.secret;
    return api.send(method, path.replace(/{\w+}/g, 'x') + query, body);
  }

  test('names an unknown query parameter in a 400', async () => {
    for (const operation of operations) {
      const summary = await summarizeRejection(sendRequest(operation, '?stray=1'));
      expect(`${operation.id}: ${summary}`).toBe(`${operation.id}: 400 stray`);
    }
  });

  test('names an unknown body field in a 400', async () => {
    for (const operation of operations) {
      const summary = await summarizeRejection(sendRequest(operation, '', { stray: 1 }));
      const field = operation.method === 'GET' ? 'The body' : 'stray';
      expect(`${operation.id}: ${summary}`).toBe(`${operation.id}: 400 ${field}`);
    }
  });

  test('names a repeated query parameter in a 400', async () => {
    for (const operation of operations) {
      for (const name of operation.queryNames) {
        const summary = await summarizeRejection(sendRequest(operation, `?${name}=1&${name}=1`));
        expect(`${operation.id}: ${summary}`).toBe(`${operation.id}: 400 ${name}`);
      }
    }
  });

  test('rejects a DELETE whose body is not JSON', async () => {
    for (const operation of operations.filter(({ method }) => method === 'DELETE')) {
      const summary = await getErrorSummary(sendRequest(operation, '', 'erase=true'));
      expect(`${operation.id}: ${summary}`).toBe(`${operation.id}: 400 invalid_json`);
    }
  });
});

test('the mint, the status read and the cancel ignore unknown input', async () => {
  const { secret } = await createFleet(admin, { pods: { 'pod-a': { seats: 0 } } });
  const { queue_ticket } = await expectSuccess(
    secret.post(`${SESSIONS_PATH}?stray=1`, { stray: 1 }),
  );
  const path = `${SESSIONS_PATH}/queue/${queue_ticket}?stray=1`;
  expect((await secret.get(path)).status).toBe(200);
  expect((await secret.send('DELETE', path, 'not JSON')).status).toBe(204);
});

test('drain with workspace_id in the query drops only the tickets of that workspace', async () => {
  const first = await createFleet(admin, { pods: { 'pod-a': { seats: 0 } } });
  const second = await first.addTenant();
  const [, secondTicket] = [await first.join(), await second.join()];
  const path = `${first.path}/drain?workspace_id=`;
  expect(await summarizeRejection(admin.post(path))).toBe('400 workspace_id');
  const contradiction = admin.post(path + first.workspace.id, {
    workspace_id: second.workspace.id,
  });
  expect(await summarizeRejection(contradiction)).toBe('400 workspace_id');

  expect(await expectSuccess(admin.post(path + first.workspace.id))).toEqual({ dropped: 1 });
  expect(await getTicketStatuses(second, secondTicket)).toEqual(['waiting 1']);
});

test('entry_id in the query of a dequeue is a 400, and nobody is called', async () => {
  const queue = await createQueue(fleet.secret);
  const [, second] = await queue.addEntries(2);
  const reply = fleet.secret.post(`${queue.path}/dequeue?entry_id=${second.id}`);
  expect(await summarizeRejection(reply)).toBe('400 entry_id');
  expect(await queue.listNumbers()).toEqual([1, 2]);
});

test("erase in the body of an entry's DELETE is a 400, and the entry stays", async () => {
  const queue = await createQueue(fleet.secret);
  const reply = fleet.secret.send('DELETE', queue.getEntryPath(await queue.join()), {
    erase: true,
  });
  expect(await summarizeRejection(reply)).toBe('400 erase');
  expect(await queue.listNumbers()).toEqual([1]);
});

describe('a value that could never work is a 400 that names its field', () => {
  test.each([
    ['connect_url', 'pod-a', { connect_url: 'not a url' }],
    ['connect_url', 'pod-a', { connect_url: 'pod-a.test:8443' }],
    ['connect_url', 'pod-a', { connect_url: ' wss://pod-a.test' }],
    ['personas', 'pod-a', { personas: ['mei '] }],
    ['host', '%20%20', {}],
    ['host', 'pod-a%0A', {}],
  ])('a pod: %s of %s with %j', async (field, host, body) => {
    const reply = admin.put(`${fleet.path}/pods/${host}`, { seats: 1, ...body });
    expect(await summarizeRejection(reply)).toBe(`400 ${field}`);
  });

  test.each([
    ['keys', 'expires_at', '2020-01-01T00:00:00Z'],
    ['keys', 'scopes', []],
    ['keys', 'allowed_origins', []],
    ['workspaces', 'personas', []],
    ['workspaces', 'name', '  '],
    ['issuers', 'workspace_ids', []],
    ['issuers', 'issuer', 'urn:test '],
  ] as const)('%s: %s of %j, in a create and in a PATCH', async (collection, field, value) => {
    const { id: workspace_id, account_id } = fleet.workspace;
    const jwks = { keys: [(await createSigner()).jwk] };
    const validBody = {
      keys: { kind: 'publishable', workspace_id },
      workspaces: { name: 'Clinic' },
      issuers: { account_id, issuer: 'urn:test', audience: 'test', jwks },
    }[collection];
    const path = `/api/v1/admin/${collection}`;
    const { id } = await expectSuccess(admin.post(path, validBody));
    expect(await summarizeRejection(admin.post(path, { ...validBody, [field]: value }))).toBe(
      `400 ${field}`,
    );
    expect(await summarizeRejection(admin.patch(`${path}/${id}`, { [field]: value }))).toBe(
      `400 ${field}`,
    );
  });
});
