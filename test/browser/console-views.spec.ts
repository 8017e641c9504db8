import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { expectSuccess } from '../support/api.js';
import { describeInBrowser, findAccessibilityViolations, useBrowser } from '../support/browser.js';
import {
  clickButton,
  openConsole,
  refetchViews,
  submitDialog,
  waitForText,
} from '../support/console.js';
import { createFleet, runConcurrently } from '../support/fleet.js';
import { trustIssuer } from '../support/issuer.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { createQueue } from '../support/walk-in.js';
import { computeReferenceSignature, createEndpoint } from '../support/webhooks.js';

const NARROW = { viewport: { width: 390, height: 700 } };

/** The text of the elements that extend past the viewport's right edge. */
function findOverflowingElements(page: Page) {
  return page.evaluate(`[...document.querySelectorAll('nav *, main *:not(thead *), dialog *')]
    .filter((node) => node.getBoundingClientRect().right > innerWidth + 1)
    .map((node) => node.textContent.slice(0, 40))`);
}

describeInBrowser('the console’s views', () => {
  const anteroom = useTestApp({ env: { WEBHOOK_RETRY_SCHEDULE_S: '3600' } });
  const { admin } = anteroom;
  const browser = useBrowser();
  let receiver: Receiver;
  beforeAll(async () => void (receiver = await startReceiver()));
  afterAll(() => receiver.close());

  test('free seats leave out a draining pod, whose sessions still count as in use', async () => {
    const fleet = await createFleet(admin, { pods: { old: { seats: 3 } } });
    for (let count = 0; count < 3; count++) await fleet.mint();
    await fleet.putPod('old', { draining: true });
    await fleet.putPod('new', { seats: 3 });
    const page = await openConsole(browser, admin, `fleets?search=${fleet.id}`);
    await waitForText(page, '3 in use, 3 free');

    await page.getByRole('link', { name: 'Test fleet' }).click();
    await waitForText(page.getByRole('region', { name: 'Seats in use' }), '3 free');
    await waitForText(page.getByRole('row', { name: 'Draining' }), '3 in use, 0 free');
    await waitForText(page.getByRole('row', { name: 'Serving' }), '0 in use, 3 free');
  });

  test('a revoked publishable key is signed out, although its page reads no list', async () => {
    const key = await (await createTenant(admin)).issueKey('publishable');
    const page = await openConsole(browser, key);
    await page.clock.install();
    await page.reload();
    await waitForText(page, 'What it allows');
    await expectSuccess(admin.delete(`/api/v1/admin/keys/${key.keyId}`));
    await page.clock.runFor(5000);
    await waitForText(page, 'This key was revoked');
  });

  test('an account key’s menu follows its workspaces, and tells namesakes apart', async () => {
    const { workspace, issueAccountKey } = await createTenant(admin, { name: 'Twin' });
    const page = await openConsole(browser, await issueAccountKey());
    const second = await createTenant(admin, { name: 'Twin', account_id: workspace.account_id });
    await refetchViews(page);
    await page.getByLabel('Workspace').selectOption({ label: `Twin (${second.workspace.id})` });

    await expectSuccess(admin.delete(`/api/v1/admin/workspaces/${second.workspace.id}`));
    await refetchViews(page);
    await page.getByLabel('Workspace').waitFor({ state: 'detached' });
    await waitForText(page, 'No queues yet');
  });

  test('a workspace’s page lists the keys of its account', async () => {
    const { workspace, issueAccountKey } = await createTenant(admin);
    await issueAccountKey({ name: 'Company-wide' });
    const page = await openConsole(browser, admin, `workspaces/${workspace.id}`);
    await waitForText(page.getByRole('table', { name: 'Account keys' }), 'Company-wide');
  });

  test('a search survives a reload, and a new item is shown whatever the search or page', async () => {
    const { secret, issueKey } = await createTenant(admin);
    await runConcurrently(27, (index) => issueKey('staff', { name: `Desk ${index}.` }));
    const page = await openConsole(browser, secret, 'keys');
    await page.getByRole('searchbox').fill('DESK 13.');
    await page.reload();
    await waitForText(page, 'Desk 13.');
    expect(await page.locator('tbody tr').count()).toBe(1);

    await page.getByRole('searchbox').fill('desk');
    await clickButton(page, 'Next');
    await waitForText(page, 'Page 2');
    await clickButton(page, 'New key');
    await page.getByLabel('Kind').selectOption('staff');
    await page.getByLabel('Name').fill('Newest');
    await anteroom.advanceClock(1);
    await clickButton(page, 'Create');
    await waitForText(page.locator('tbody tr').first(), 'Newest');
  });

  test('a deleted object’s page says so, and stops polling it', async () => {
    const { id } = await expectSuccess(admin.post('/api/v1/admin/fleets', { name: 'Brief' }));
    const page = await openConsole(browser, admin, 'me');
    await page.clock.install();
    await page.evaluate(`location.hash = '/fleets/${id}'`);
    await waitForText(page, 'No pods');
    await expectSuccess(admin.delete(`/api/v1/admin/fleets/${id}`));
    await refetchViews(page);
    await waitForText(page, 'This fleet does not exist');

    const urls: string[] = [];
    page.on('request', (request) => urls.push(request.url()));
    await Promise.all([page.waitForResponse(/\/me$/), page.clock.runFor(10_000)]);
    expect(urls.filter((url) => url.includes(id))).toEqual([]);
  });

  test('the log keeps its filter over a reload, and its detail pane follows a delivery out of the filter', async () => {
    const fleet = await createFleet(admin);
    const hook = receiver.createEndpoint(500, 200);
    const endpoint = await createEndpoint(fleet.secret, hook, { events: ['session.started'] });
    const page = await openConsole(browser, fleet.secret, `webhooks/${endpoint.id}`, NARROW);
    await submitDialog(page, 'Recover failed', 'Recover');
    await waitForText(page, 'There was nothing to send.');

    await fleet.mint();
    await hook.waitFor(1);
    await clickButton(page, 'Pending');
    await page.reload();
    await page.getByRole('button', { name: 'Pending', pressed: true }).waitFor();
    const detail = page.getByRole('article', { name: 'Delivery' });
    await waitForText(detail, 'Next attempt');

    await page.getByRole('button', { name: 'session.started' }).click();
    const { y } = (await detail.getByRole('heading', { level: 3 }).boundingBox())!;
    expect(y >= 0 && y < NARROW.viewport.height).toBe(true);

    await clickButton(page, 'Replay');
    await waitForText(page, 'No pending deliveries');
    await waitForText(detail, 'Succeeded');
  });

  test('the log’s detail pane follows its delivery from another page of the list', async () => {
    const fleet = await createFleet(admin, { pods: { a: { seats: 16 } } });
    const hook = receiver.createEndpoint(500);
    const endpoint = await createEndpoint(fleet.secret, hook, { events: ['session.started'] });
    await runConcurrently(16, () => fleet.mint());
    await hook.waitFor(1);
    await endpoint.waitForDeliveries('pending', 16);
    const page = await openConsole(browser, fleet.secret, `webhooks/${endpoint.id}`);
    const detail = page.getByRole('article', { name: 'Delivery' });
    const deliveryId = (await detail.locator('header small').textContent())!;
    await clickButton(page, 'Next');
    await waitForText(page, 'Page 2');

    hook.respondWith(200);
    await clickButton(page, 'Replay');
    await waitForText(detail, 'Succeeded');
    expect(await detail.locator('header small').textContent()).toBe(deliveryId);
  });

  test('the log is searched by part of an event’s name, and by ticket', async () => {
    const fleet = await createFleet(admin);
    const endpoint = await createEndpoint(fleet.secret, receiver.createEndpoint(), {
      events: ['session.started', 'queue.claimable'],
    });
    const session = await fleet.mint();
    const ticket = await fleet.join();
    await fleet.endSession(session);
    await endpoint.waitForDeliveries('succeeded', 2);
    const page = await openConsole(browser, fleet.secret, `webhooks/${endpoint.id}`);
    const rows = page.getByRole('list', { name: 'Deliveries' }).getByRole('listitem');

    for (const [search, event] of [
      ['START', 'session.started'],
      [ticket, 'queue.claimable'],
    ] as const) {
      await page.getByRole('searchbox').fill(search);
      await waitForText(page.getByRole('article'), event);
      expect(await rows.allTextContents()).toEqual([expect.stringContaining(event)]);
    }
    await page.getByRole('searchbox').fill('%');
    await waitForText(page, 'No matches');
  });

  test('a TLS failure is explained without OpenSSL’s text', async () => {
    const { secret } = await createTenant(admin);
    const url = `${anteroom.server.url.replace('http:', 'https:')}/healthz`;
    const endpoint = await createEndpoint(secret, receiver.createEndpoint(), { url });
    const page = await openConsole(browser, secret, `webhooks/${endpoint.id}`);
    await clickButton(page, 'Send test ping');
    await waitForText(page, 'That port does not speak HTTPS.');
    expect(await page.locator('body').innerText()).not.toMatch(/routines|EPROTO/);
  });

  test('a rotation says when each header changes, and can be finished from its dialog', async () => {
    const { secret } = await createTenant(admin);
    const endpoint = await createEndpoint(secret, receiver.createEndpoint());
    const page = await openConsole(browser, secret, `webhooks/${endpoint.id}`);
    await submitDialog(page, 'Rotate secret', 'Rotate');
    await waitForText(page.getByRole('dialog'), 'x-signature-256 stays on the old secret until');
    const newSecret = (await page.locator('.copyable code').textContent())!;

    await clickButton(page, 'Finish rotation');
    await waitForText(page.getByRole('dialog'), 'It signs every delivery from now on');
    expect(await page.locator('.copyable code').textContent()).toBe(newSecret);
    await endpoint.ping();
    const [{ headers, text }] = await endpoint.hook.waitFor(1);
    expect(headers['x-signature-256']).toBe(computeReferenceSignature(newSecret, text));
  });

  test('at 390 px with large text in dark mode, every page fits and is accessible', async () => {
    const name = 'Northwestern_Regional_Consultation_Services';
    const fleet = await createFleet(admin, { settings: { name }, workspace: { name } });
    const { issuer } = await trustIssuer(admin, fleet.workspace.account_id);
    const endpoint = await createEndpoint(fleet.secret, receiver.createEndpoint());
    await endpoint.ping();
    const queue = await createQueue(fleet.secret, { name, self_join: true });
    for (let count = 0; count < 2; count++) await queue.join({ name });
    await queue.dequeue({ counter: name });
    const queueRoutes = ['', '/pages', '/report', '/deliveries'].map(
      (tab) => `queues/${queue.id}${tab}`,
    );
    const { id, account_id: accountId } = fleet.workspace;
    const routesByKey = new Map([
      [
        admin,
        [
          'fleets',
          `fleets/${fleet.id}`,
          'workspaces',
          'support',
          'usage',
          'audit-log',
          `workspaces/${id}`,
          'accounts',
          `accounts/${accountId}`,
          'issuers',
          `issuers/${issuer.id}`,
          'keys',
        ],
      ],
      [
        fleet.secret,
        [
          'seats',
          'support',
          'webhooks',
          `webhooks/${endpoint.id}`,
          'keys',
          'me',
          'queues',
          ...queueRoutes,
        ],
      ],
    ]);

    for (const [api, routes] of routesByKey) {
      const page = await openConsole(browser, api, '', { ...NARROW, colorScheme: 'dark' });
      await page.evaluate(`document.documentElement.style.fontSize = '200%'`);
      for (const route of routes) {
        // The page renders in a microtask after its own listener, which was added first.
        await page.evaluate(`new Promise((resolve) => {
          addEventListener('hashchange', () => resolve(), { once: true });
          location.hash = '/${route}';
        })`);
        await page.locator('.loading').first().waitFor({ state: 'detached' });
        expect([route, await findOverflowingElements(page)]).toEqual([route, []]);
        if (route.includes('/')) expect(await findAccessibilityViolations(page)).toEqual([]);
      }
    }
  }, 60_000);
});
