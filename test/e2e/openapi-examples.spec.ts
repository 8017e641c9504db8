import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { createAccessFixture } from '../support/access-fixture.js';
import { expectSuccess } from '../support/api.js';
import { describeInBrowser, PHONE, useBrowser } from '../support/browser.js';
import { createFleet } from '../support/fleet.js';
import { listOperations } from '../support/operations.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { useTestApp } from '../support/test-app.js';
import { createQueue } from '../support/walk-in.js';

const testApp = useTestApp({ env: { PUBLIC_URL: 'http://127.0.0.2:1' } });
const { admin } = testApp;
let receiver: Receiver;

beforeAll(async () => void (receiver = await startReceiver()));
afterAll(() => receiver.close());

test('the example of every request body succeeds, and a placeholder left in one is named', async () => {
  const fixture = await createAccessFixture(admin, receiver);
  const secret = fixture.credentials.secret!;
  const substitutions = {
    '<account_id>': fixture.workspace.account_id,
    '<queue_id>': (await createQueue(secret)).id,
    'https://example.com/webhooks': receiver.createEndpoint().url,
  };
  const queuePath = await fixture.resolvePath('/v1/queues/{}');
  const operations = (await listOperations(admin)).filter(({ example }) => example);
  expect(operations.length).toBeGreaterThan(25);

  const placeholderErrors: Record<string, string> = {};
  for (const { id, method, path, scopes, example } of operations) {
    let url = await fixture.resolvePath(path.replace(/{\w+}/g, '{}'));
    if (path.includes('{entry_id}')) {
      // A dequeued entry accepts each of these actions, but only one of them.
      const entry = await expectSuccess(secret.post(`${queuePath}/entries`));
      await expectSuccess(secret.post(`${queuePath}/dequeue`, { entry_id: entry.id }));
      url = url.replace(/(?<=entries\/)\w+/, entry.id);
    }
    if (path.includes('{ticket}')) {
      // An earlier example has drained the fixture's ticket.
      await admin.patch(`/api/v1/admin/fleets/${fixture.workspace.fleet_id}`, { paused: true });
      const { queue_ticket } = await expectSuccess(secret.post('/api/v1/sessions'));
      url = url.replace(/[\w-]+$/, queue_ticket);
    }
    const api = scopes.includes('operator') ? admin : secret;
    let body = JSON.stringify(example);
    if (/<\w+>/.test(body))
      placeholderErrors[id] = (await api.send(method, url, body)).body.error.message;
    for (const [from, to] of Object.entries(substitutions)) body = body.replace(from, to);
    const reply = await api.send(method, url, body);
    expect(`${id}: ${reply.status < 300 ? 'succeeded' : reply.text}`).toBe(`${id}: succeeded`);
  }
  expect(placeholderErrors).toEqual({
    Entries_transfer: expect.stringContaining('queue_id'),
    Issuers_create: expect.stringContaining('account_id'),
  });
}, 60_000);

describeInBrowser('/docs', () => {
  const browser = useBrowser();

  test('the prefilled mint works on a phone, at an origin other than PUBLIC_URL', async () => {
    const { secret } = await createFleet(admin);
    const page = await browser.open(`${testApp.server.url}/docs`, PHONE);
    await page.getByRole('button', { name: 'Authorize', exact: true }).click();
    await page.getByLabel('auth-bearer-value').fill(secret.credential!);
    await page.getByLabel('Apply credentials').click();
    await page.getByRole('button', { name: 'Close', exact: true }).click();
    await page.locator('[id$="-Mint_mint"] .opblock-summary-method').click();
    await page.getByRole('button', { name: 'Try it out' }).click();
    const response = page.waitForResponse('**/api/v1/sessions');
    await page.getByRole('button', { name: 'Execute' }).click();

    expect((await response).status()).toBe(201);
    expect(await page.evaluate('document.documentElement.clientWidth')).toBe(PHONE.viewport.width);
  });
});
