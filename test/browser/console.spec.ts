import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { useTestApp } from '../support/test-app.js';
import { expectSuccess } from '../support/api.js';
import { findAccessibilityViolations, describeInBrowser, useBrowser } from '../support/browser.js';
import {
  submitDialog,
  MARKUP,
  openConsole,
  clickButton,
  refetchViews,
  waitForText,
} from '../support/console.js';
import { createFleet } from '../support/fleet.js';
import { listOperations } from '../support/operations.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { createTenant } from '../support/tenants.js';
import { createQueue } from '../support/walk-in.js';
import { OPERATION_IDS_WITHOUT_BUTTON, TESTED_OPERATION_IDS } from './actions/action-coverage.js';

describeInBrowser('the console', () => {
  const anteroom = useTestApp({ env: { WEBHOOK_RETRY_SCHEDULE_S: '1' } });
  const { admin } = anteroom;
  const browser = useBrowser();
  let receiver: Receiver;
  beforeAll(async () => void (receiver = await startReceiver()));
  afterAll(() => receiver.close());

  test('every mutating operation has a row in actions/, or is listed as having no button', async () => {
    const untestedIds = (await listOperations(admin))
      .filter(({ id, method }) => method !== 'GET' && !TESTED_OPERATION_IDS.has(id))
      .map(({ id }) => id);
    expect(untestedIds.sort()).toEqual(OPERATION_IDS_WITHOUT_BUTTON);
  });

  test('an operator sees the waiting count rise, and drains it only after confirming', async () => {
    const fleet = await createFleet(admin, { settings: { name: MARKUP } });
    const page = await openConsole(browser, admin);
    await page.getByRole('link', { name: MARKUP }).click();
    const waiting = page.getByRole('region', { name: 'Waiting' });
    await waitForText(waiting, '0 in line');

    await fleet.mint();
    const tickets = [await fleet.join(), await fleet.join(), await fleet.join()];
    await waitForText(waiting, '3 in line');
    await waitForText(page.getByRole('region', { name: 'Demand' }), '4 for 1 seat');
    expect(await findAccessibilityViolations(page)).toEqual([]);

    await clickButton(page, 'Drain line');
    await page.keyboard.press('Escape');
    expect(await page.locator(':focus').textContent()).toBe('Drain line');
    expect(await fleet.getStats()).toMatchObject({ waiting: 3 });

    await submitDialog(page, 'Drain line', 'Drain');
    await waitForText(page, 'Dropped 3 tickets.');
    await waitForText(waiting, '0 in line');
    expect(await fleet.getStatus(tickets[0]!)).toMatchObject({ state: 'expired' });
  });

  test('an operator creates a fleet, adds a pod, pauses it, and sees the error for an invalid setting', async () => {
    const page = await openConsole(browser, admin);
    await submitDialog(page, 'New fleet', 'Create', { Name: 'Voices' });
    await submitDialog(page, 'Add pod', 'Add', {
      Host: 'gpu:443',
      Seats: '4',
      Personas: 'ada, bo',
    });
    await clickButton(page, 'Pause');
    await waitForText(page, 'Paused');
    const path = `/api/v1/admin/fleets/${page.url().split('/').at(-1)}`;
    expect(await expectSuccess(admin.get(path))).toMatchObject({
      paused: true,
      stats: { seats: 4 },
    });
    expect(await expectSuccess(admin.get(`${path}/pods/gpu:443`))).toMatchObject({
      personas: ['ada', 'bo'],
    });

    await clickButton(page, 'Settings');
    await page.getByLabel(/^Polling interval/).fill('99');
    await page.keyboard.press('Enter');
    await waitForText(
      page.getByRole('alert'),
      'Polling interval must be less than Ticket idle limit',
    );
    expect(await page.getByLabel(/^Polling interval/).getAttribute('aria-invalid')).toBe('true');
    await clickButton(page, 'Cancel');

    await submitDialog(page, 'Remove', 'Remove');
    await waitForText(page, 'No pods');
  });

  test('a new key is shown once, can be copied, and works until it is revoked', async () => {
    const page = await openConsole(browser, admin, 'workspaces');
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.emulateMedia({ colorScheme: 'dark' });
    await submitDialog(page, 'New workspace', 'Create', { Name: 'Clinic' });
    await page.getByRole('heading', { name: 'Clinic' }).waitFor();

    await clickButton(page, 'New key');
    await page.getByLabel('Kind').selectOption('staff');
    await clickButton(page, 'Create');
    await clickButton(page, 'Copy');
    await waitForText(page, 'Copied');
    const key = await page.evaluate<string>('navigator.clipboard.readText()');
    const me = await expectSuccess(admin.as(key).get('/api/v1/me'));
    expect(me).toMatchObject({ kind: 'staff', workspaces: [{ name: 'Clinic' }] });

    await clickButton(page, 'Done');
    await waitForText(page, 'queues:call');
    expect(await page.content()).not.toContain(key);
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await submitDialog(page, 'Revoke', 'Revoke');
    expect((await admin.as(key).get('/api/v1/me')).status).toBe(401);
  });

  test('a failed delivery shows its attempts, and is replayed', async () => {
    const fleet = await createFleet(admin);
    const endpoint = receiver.createEndpoint((response) => response.writeHead(500).end(MARKUP));
    const page = await openConsole(browser, fleet.secret, 'webhooks');
    await clickButton(page, 'New endpoint');
    await page.getByLabel('URL').fill(endpoint.url);
    await page.getByLabel('session.started').check();
    await clickButton(page, 'Create');
    await waitForText(page, /^whsec_/);
    await clickButton(page, 'Done');
    await clickButton(page, 'Close without copying');

    const session = await fleet.mint();
    await page.getByRole('link', { name: endpoint.url }).click();
    const delivery = page.getByRole('article', { name: 'Delivery' });
    for (const text of ['Failed', 'HTTP 500', MARKUP, session.session_id])
      await waitForText(delivery, text);
    expect(await findAccessibilityViolations(page)).toEqual([]);

    endpoint.respondWith(200);
    await clickButton(page, 'Replay');
    await waitForText(delivery, 'Succeeded');
    expect(endpoint.received.map(({ text }) => text)).toEqual(
      Array(3).fill(endpoint.received[0]!.text),
    );

    await clickButton(page, 'Send test ping');
    await waitForText(page, 'The ping succeeded: HTTP 200');
    await submitDialog(page, 'Recover failed', 'Recover');
    await submitDialog(page, 'Rotate secret', 'Rotate');
    await waitForText(page, /^whsec_/);
  });

  test('a key is stored only in sessionStorage, shows only the sections of its scopes, and is cleared once revoked', async () => {
    const staff = await (await createTenant(admin)).issueKey('staff');
    const page = await browser.open(anteroom.server.url);
    await page.getByLabel('Key').fill('sk_wrong');
    await clickButton(page, 'Sign in');
    await waitForText(page, 'This key is unknown');
    expect(await findAccessibilityViolations(page)).toEqual([]);

    await page.getByLabel('Key').fill(` "${staff.credential}",`);
    await clickButton(page, 'Sign in');
    await waitForText(page, 'No queues yet');
    await page.reload();
    await waitForText(page, 'No queues yet');
    const links = await page.getByRole('navigation').getByRole('link').allTextContents();
    expect(links).toEqual(['Walk-in queues', 'This key', 'API reference']);
    expect(await page.context().storageState()).toEqual({ cookies: [], origins: [] });

    await expectSuccess(admin.delete(`/api/v1/admin/keys/${staff.keyId}`));
    await refetchViews(page);
    await waitForText(page, 'This key was revoked');
    expect(await page.evaluate('sessionStorage.length')).toBe(0);
  });

  test('an account’s key switches between workspaces, and pages through a long list', async () => {
    const first = await createTenant(admin);
    const second = await createTenant(admin, { account_id: first.workspace.account_id });
    for (let index = 0; index < 27; index++)
      await createQueue(second.secret, { name: `Queue ${index}` });
    const page = await openConsole(browser, await first.issueAccountKey());

    await page.getByLabel('Workspace').selectOption(second.workspace.id);
    await clickButton(page, 'Next');
    await page.getByRole('link', { name: 'Queue 0' }).waitFor();
    expect(await page.locator('tbody tr').count()).toBe(2);

    await page.getByLabel('Workspace').selectOption(first.workspace.id);
    await waitForText(page, 'No queues yet');
  });
});
