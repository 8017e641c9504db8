import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { expectSuccess } from '../support/api.js';
import { describeInBrowser, findAccessibilityViolations, useBrowser } from '../support/browser.js';
import {
  clickButton,
  MARKUP,
  openConsole,
  refetchViews,
  submitDialog,
  waitForText,
} from '../support/console.js';
import { createFleet } from '../support/fleet.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { useTestApp } from '../support/test-app.js';
import { createEndpoint } from '../support/webhooks.js';

describeInBrowser('the console’s operations pages', () => {
  const anteroom = useTestApp();
  const { admin } = anteroom;
  const browser = useBrowser();
  let receiver: Receiver;
  beforeAll(async () => void (receiver = await startReceiver()));
  afterAll(() => receiver.close());

  test('limits set in the form apply, and the operator and the tenant see the share', async () => {
    const fleet = await createFleet(admin, {
      pods: { a: { seats: 4 } },
      workspace: { name: MARKUP },
    });
    const page = await openConsole(browser, admin, `workspaces/${fleet.workspace.id}`);
    await clickButton(page, 'Settings');
    await page.getByLabel('Seat cap').fill('2');
    await page.getByLabel('Guaranteed seats').fill('3');
    await clickButton(page, 'Save');
    await waitForText(page.getByRole('alert'), /Guaranteed seats.*Seat cap/);
    await page.getByLabel('Guaranteed seats').fill('1');
    await page.getByLabel('Weight').fill('5');
    await page.getByLabel('Longest line').fill('1,000');
    await page.getByLabel('One place for each user').check();
    await clickButton(page, 'Save');
    await waitForText(page, 'Saved.');
    expect(
      await expectSuccess(admin.get(`/api/v1/admin/workspaces/${fleet.workspace.id}`)),
    ).toMatchObject({
      max_seats: 2,
      guaranteed_seats: 1,
      weight: 5,
      max_waiting: 1000,
      one_per_subject: true,
    });

    await page.getByRole('link', { name: 'Test fleet' }).click();
    const row = page.getByRole('row', { name: MARKUP });
    await waitForText(row, '0 (0%)');
    for (let count = 0; count < 5; count++) await fleet.mint();
    for (const text of ['2 (50%)', 'At cap', '3 of 1,000']) await waitForText(row, text);
    await waitForText(page.getByRole('region', { name: 'Seats in use' }), '2 free');
    expect(await findAccessibilityViolations(page)).toEqual([]);

    const tenantPage = await openConsole(browser, fleet.secret, 'seats');
    await waitForText(tenantPage, '3 in line');
    expect(await tenantPage.locator('dd').allTextContents()).toEqual(['2', '1', '5', '1,000']);
  });

  test('a launch set in the form counts down, and then shows its admission rate', async () => {
    const fleet = await createFleet(admin, { pods: { a: { seats: 5 } } });
    const page = await openConsole(browser, admin, `fleets/${fleet.id}`, {
      timezoneId: 'Asia/Tokyo',
    });
    await submitDialog(page, 'Launch', 'Save', {
      'Opens at': '2099-01-01T10:00',
      'Admissions a minute': '600',
    });
    expect(await expectSuccess(admin.get(fleet.path))).toMatchObject({
      opens_at: '2099-01-01T01:00:00.000Z',
      admissions_per_minute: 600,
    });
    await waitForText(page, 'Not open yet');
    await page.clock.setFixedTime('2099-01-01T00:58:30Z');
    await waitForText(page.getByRole('region', { name: 'Opening' }), /^1:30$/);

    await submitDialog(page, 'Launch', 'Save', { 'Opens at': '' });
    await anteroom.advanceClock(1000);
    await fleet.mint();
    await waitForText(page, '1 in the last minute, of at most 600');
  });

  test('a portal link opens the endpoints and their filtered logs only, until its key is revoked', async () => {
    const fleet = await createFleet(admin);
    const endpoint = await createEndpoint(fleet.secret, receiver.createEndpoint(), {
      events: ['session.*'],
      description: 'Billing',
    });
    await fleet.endSession(await fleet.mint());
    await endpoint.waitForDeliveries('succeeded', 2);
    const parentKey = await fleet.issueKey('secret');
    const consolePage = await openConsole(browser, parentKey, 'webhooks');
    await clickButton(consolePage, 'Portal link');
    await clickButton(consolePage, 'Create');
    const { pathname, hash } = new URL(
      (await consolePage.locator('.copyable code').textContent())!,
    );

    const page = await browser.open(anteroom.server.url + pathname + hash);
    await page.getByRole('link', { name: endpoint.hook.url }).click();
    await page.reload();
    const rows = page.getByRole('list', { name: 'Deliveries' }).getByRole('listitem');
    await rows.nth(1).waitFor();
    expect(page.url()).not.toContain(hash.slice(1));
    expect(await page.getByRole('link').allTextContents()).toEqual(['← Webhooks']);
    expect(await findAccessibilityViolations(page)).toEqual([]);

    await page.getByRole('combobox', { name: 'Event' }).selectOption('session.started');
    await waitForText(page.getByRole('article'), 'session.started');
    expect(await rows.count()).toBe(1);
    await page.getByLabel('Before').fill('2001-01-01T00:00');
    await waitForText(page, 'No deliveries');
    await page.getByLabel('Before').fill('');
    await rows.first().waitFor();
    await page.getByLabel('From').fill('2999-01-01T00:00');
    await waitForText(page, 'No deliveries');

    await expectSuccess(admin.delete(`/api/v1/admin/keys/${parentKey.keyId}`));
    await refetchViews(page);
    await waitForText(page, 'This link does not work');
  });

  test('a gate is set up and previewed, and an edit keeps another user’s change to a different field', async () => {
    const { workspace } = await createFleet(admin);
    const path = `/api/v1/admin/workspaces/${workspace.id}`;
    const page = await openConsole(browser, admin, `workspaces/${workspace.id}`);
    await clickButton(page, 'Set up gate');
    await page.getByLabel('Title').fill(MARKUP);
    await page.getByLabel('Accent colour').fill('green');
    await clickButton(page, 'Save');
    await waitForText(page.locator('.field-error'), 'Accent colour must be');
    await page.getByLabel('Accent colour').fill('#0b6e3f');
    await clickButton(page, 'Save');
    const [preview] = await Promise.all([
      page.context().waitForEvent('page'),
      page.getByRole('link', { name: 'Countdown' }).click(),
    ]);
    await preview.getByRole('heading', { name: MARKUP }).waitFor();
    await preview.close();

    await clickButton(page, 'Edit gate');
    await page.getByLabel('Accent colour').fill('');
    await expectSuccess(admin.patch(path, { gate: { title: 'Sale', accent_color: '#0b6e3f' } }));
    await clickButton(page, 'Save');
    await waitForText(page, 'Title is now “Sale”');
    await clickButton(page, 'Save');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect((await expectSuccess(admin.get(path))).gate).toEqual({
      title: 'Sale',
      session_idle_s: 300,
    });
    await submitDialog(page, 'Turn off', 'Turn off');
    await waitForText(page, 'The gate is off');
  });

  test('the portal opens with neither the console’s key nor a key in its fragment', async () => {
    const { secret } = await createFleet(admin);
    const page = await openConsole(browser, secret);
    for (const fragment of ['', `#${secret.credential}`]) {
      await page.goto(`${anteroom.server.url}/portal${fragment}`);
      await page.waitForURL((url) => !url.hash.includes('sk_'));
      await waitForText(page, 'This link does not work');
    }
    await page.goto(`${anteroom.server.url}/console`);
    await waitForText(page, 'Sign out');
  });

  test('an operator key’s change is in the audit log, where a tenant sees only its own', async () => {
    const fleet = await createFleet(admin);
    const { key } = await expectSuccess(
      admin.post('/api/v1/admin/keys', { kind: 'operator', name: MARKUP }),
    );
    const page = await openConsole(browser, admin.as(key), `workspaces/${fleet.workspace.id}`);
    await submitDialog(page, 'Settings', 'Save', { Weight: '7' });
    await page.getByRole('link', { name: 'Audit log' }).click();
    await waitForText(page, 'Fleet created');
    await page.getByRole('searchbox', { name: 'Resource' }).fill(fleet.workspace.id);
    await page.getByRole('link', { name: 'Fleet created' }).first().waitFor({ state: 'detached' });
    expect(await findAccessibilityViolations(page)).toEqual([]);

    const tenantPage = await openConsole(browser, fleet.secret, 'audit-log');
    for (const view of [page, tenantPage])
      await waitForText(view.getByRole('row', { name: 'Workspace updated' }), 'weight: 1 → 7');
    await waitForText(page.getByRole('row', { name: 'Workspace updated' }), MARKUP);
    expect(await tenantPage.getByText('Fleet created').count()).toBe(0);
    await tenantPage.getByLabel('Before').fill('2001-01-01T00:00');
    await waitForText(tenantPage, 'No entries');
  });

  test('a metrics key from the form sees only fleets and usage, and is refused no request', async () => {
    const fleet = await createFleet(admin);
    const operatorPage = await openConsole(browser, admin, 'keys');
    await clickButton(operatorPage, 'New key');
    await operatorPage.getByLabel('Kind').selectOption('operator');
    await operatorPage.getByLabel('metrics:read').check();
    await operatorPage.getByLabel(/^operator /).uncheck();
    await clickButton(operatorPage, 'Create');
    const key = (await operatorPage.locator('.copyable code').textContent())!;

    const page = await openConsole(browser, admin.as(key), 'me');
    const refusedUrls: string[] = [];
    page.on('response', (response) => response.status() >= 400 && refusedUrls.push(response.url()));
    expect(await page.getByRole('navigation').getByRole('link').allTextContents()).toEqual([
      'Fleets',
      'Usage',
      'This key',
      'API reference',
    ]);
    await page.evaluate(`location.hash = '/fleets/${fleet.id}'`);
    await waitForText(page, 'No usage in the last hour');
    expect(await page.locator('.page-heading button').count()).toBe(0);
    await page.getByRole('link', { name: 'Usage' }).click();
    await page.getByLabel('Usage of').selectOption(fleet.id);
    await waitForText(page, 'No usage in the last hour');
    expect(refusedUrls).toEqual([]);
  });
});
