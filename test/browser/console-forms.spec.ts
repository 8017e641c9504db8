import { expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { expectSuccess } from '../support/api.js';
import { describeInBrowser, findAccessibilityViolations, useBrowser } from '../support/browser.js';
import { clickButton, openConsole, submitDialog, waitForText } from '../support/console.js';
import { createFleet } from '../support/fleet.js';
import { trustIssuer } from '../support/issuer.js';
import { startReceiver } from '../support/receiver.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { createEndpoint } from '../support/webhooks.js';

const getField = (page: Page, label: string) =>
  page.getByRole('dialog').getByLabel(label, { exact: true });

/** The error that is attached to the focused control. */
async function readFocusedError(page: Page) {
  const control = page.locator('[aria-invalid=true]:focus');
  const [errorId] = (await control.getAttribute('aria-describedby'))!.split(' ');
  return page.locator(`[id="${errorId}"]`).textContent();
}

describeInBrowser('the console’s forms', () => {
  const anteroom = useTestApp();
  const { admin } = anteroom;
  const browser = useBrowser();

  test('a new key’s owner is not preselected, survives a change of kind, and is named in the result', async () => {
    await createTenant(admin, { name: 'Twin' });
    const { workspace } = await createTenant(admin, { name: 'Twin' });
    const page = await openConsole(browser, admin, 'keys');
    await clickButton(page, 'New key');
    await getField(page, 'Kind').selectOption('secret');
    await clickButton(page, 'Create');
    expect(await readFocusedError(page)).toBe('For is required.');

    await getField(page, 'For').selectOption(`account_id:${workspace.account_id}`);
    await getField(page, 'Kind').selectOption('staff');
    expect(await getField(page, 'For').inputValue()).toBe('');

    const ownerLabel = `Workspace: Twin (${workspace.id})`;
    await getField(page, 'For').selectOption({ label: ownerLabel });
    await getField(page, 'Kind').selectOption('publishable');
    await clickButton(page, 'Create');
    await waitForText(page.getByRole('definition'), ownerLabel);
    const key = await page.locator('.copyable code').textContent();
    expect(await expectSuccess(admin.as(key!).get('/api/v1/me'))).toMatchObject({
      kind: 'publishable',
      workspaces: [{ id: workspace.id }],
    });
  });

  test('a secret stays through Escape, Done and Back, until it is copied or knowingly dropped', async () => {
    const page = await openConsole(browser, (await createTenant(admin)).secret);
    await page.getByRole('link', { name: 'Keys' }).click();
    await clickButton(page, 'New key');
    await getField(page, 'Kind').selectOption('staff');
    await clickButton(page, 'Create');
    await waitForText(page, 'Copy it now');

    for (let count = 0; count < 3; count++) await page.keyboard.press('Escape');
    await page.goBack();
    await clickButton(page, 'Done');
    await waitForText(page, 'You have not copied it');
    expect(await page.locator('.copyable code').textContent()).toMatch(/^st_/);
    await clickButton(page, 'Close without copying');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  });

  test('a key’s expiry and scopes can be edited, and a half-typed expiry is not taken as never', async () => {
    const { secret, issueKey } = await createTenant(admin);
    const { keyId } = await issueKey('staff', { name: 'Desk' });
    const page = await openConsole(browser, secret, 'keys?search=desk', {
      timezoneId: 'Asia/Tokyo',
    });
    await clickButton(page, 'Edit');
    await getField(page, 'Expires').pressSequentially('01');
    await clickButton(page, 'Save');
    expect(await readFocusedError(page)).toBe('Expires needs both a date and a time.');

    await getField(page, 'Expires').fill('2099-01-02T09:00');
    await page.getByLabel('queues:join').uncheck();
    await clickButton(page, 'Save');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await expectSuccess(secret.get(`/api/v1/keys/${keyId}`))).toMatchObject({
      expires_at: '2099-01-02T00:00:00.000Z',
      scopes: ['queues:call'],
    });
    await clickButton(page, 'Edit');
    expect(await getField(page, 'Expires').inputValue()).toBe('2099-01-02T09:00');
  });

  test('a cleared Highest priority reopens blank, and follows Priority', async () => {
    const { workspace } = await createTenant(admin, { priority: 5, max_priority: 7 });
    const page = await openConsole(browser, admin, `workspaces/${workspace.id}`);
    await submitDialog(page, 'Settings', 'Save', { 'Highest priority': '' });
    await clickButton(page, 'Settings');
    const field = getField(page, 'Highest priority');
    expect(await field.inputValue()).toBe('');
    expect(await field.getAttribute('placeholder')).toBe('Follows Priority');
  });

  test('an error is beside its field in the form’s labels, also under More settings', async () => {
    const page = await openConsole(browser, admin);
    await clickButton(page, 'New fleet');
    await getField(page, 'Name').fill('Kept');
    await page.getByText('More settings').click();
    await getField(page, 'Longest line').fill('ten');
    await clickButton(page, 'Create');
    expect(await readFocusedError(page)).toBe('Longest line must be a number.');

    await getField(page, 'Longest line').fill('2,000');
    await getField(page, 'Polling interval (s)').fill('99');
    await page.getByText('More settings').click();
    await clickButton(page, 'Create');
    const message = await readFocusedError(page);
    expect(message).toMatch(/^Polling interval must be less than Ticket idle limit/);
    expect(message).not.toContain('_');
    expect(await getField(page, 'Name').inputValue()).toBe('Kept');
    expect(await findAccessibilityViolations(page)).toEqual([]);
  });

  test('after a conflict the form says what changed, keeps the edits, and sends only those', async () => {
    const fleet = await createFleet(admin);
    const page = await openConsole(browser, admin, `fleets/${fleet.id}`);
    await clickButton(page, 'Settings');
    await getField(page, 'Lapses allowed').fill('4');
    await getField(page, 'Name').fill('Typed');
    await getField(page, 'Name').fill('Test fleet');
    await fleet.patch({ name: 'Theirs' });
    await clickButton(page, 'Save');
    await waitForText(page, 'Name is now “Theirs”');
    expect(await getField(page, 'Name').inputValue()).toBe('Theirs');

    const [request] = await Promise.all([
      page.waitForRequest((sent) => sent.method() === 'PATCH'),
      clickButton(page, 'Save'),
    ]);
    expect(request.postDataJSON()).toEqual({ max_lapses: 4 });
    await waitForText(page, /^Saved\.$/);
  });

  test('saving a pod that was removed says so, and does not bring it back', async () => {
    const fleet = await createFleet(admin);
    const page = await openConsole(browser, admin, `fleets/${fleet.id}`);
    await clickButton(page, 'Edit');
    await getField(page, 'Seats').fill('3');
    await fleet.removePod('pod-a');
    await clickButton(page, 'Save');
    await waitForText(page, /That was not done.* (removed this|no longer exists)/);
    expect((await admin.get(`${fleet.path}/pods/pod-a`)).status).toBe(404);
  });

  test('a dialog that opens before its lists load fills in, and keeps the stored choice', async () => {
    const fleet = await createFleet(admin, { settings: { name: 'Late' } });
    const page = await openConsole(browser, admin, 'me');
    const listsReleased = Promise.withResolvers<null>();
    await page.route(/admin\/(fleets|accounts)\?/, (route) =>
      listsReleased.promise.then(() => route.continue()),
    );
    await page.evaluate(`location.hash = '/workspaces/${fleet.workspace.id}'`);
    await clickButton(page, 'Settings');
    expect(await getField(page, 'Fleet').inputValue()).toBe(fleet.id);

    listsReleased.resolve(null);
    await getField(page, 'Fleet')
      .locator('option:checked', { hasText: 'Late' })
      .waitFor({ state: 'attached' });
  });

  test('moving or deleting a workspace, a fleet or an account first shows what it ends', async () => {
    const { workspace: otherWorkspace } = await createTenant(admin);
    const fleet = await createFleet(admin);
    await fleet.mint();
    await fleet.join();
    await fleet.join();
    const page = await openConsole(browser, admin, `workspaces/${fleet.workspace.id}`);
    const dialog = page.getByRole('dialog');
    async function expectCounts(...texts: (string | RegExp)[]) {
      for (const text of texts) await waitForText(dialog, text);
      await clickButton(page, 'Cancel');
    }

    await clickButton(page, 'Settings');
    await getField(page, 'Fleet').selectOption('');
    await clickButton(page, 'Save');
    await expectCounts(/^2 tickets$/, 'Its sessions go on');
    await clickButton(page, 'Settings');
    await getField(page, 'Account').selectOption(otherWorkspace.account_id);
    await clickButton(page, 'Save');
    await expectCounts(/^2 tickets$/, /^1 session$/, 'stop working for it');
    await clickButton(page, 'Delete');
    await expectCounts(/^2 tickets$/, /^1 session$/, /^1 key$/);

    await page.evaluate(`location.hash = '/fleets/${fleet.id}'`);
    await page.getByRole('heading', { name: 'Pods' }).waitFor();
    await clickButton(page, 'Delete');
    await expectCounts('while it serves 1 workspace', /^2 tickets$/);

    await page.evaluate(`location.hash = '/accounts/${fleet.workspace.account_id}'`);
    await page.getByRole('heading', { name: 'Issuers' }).waitFor();
    await clickButton(page, 'Delete');
    await expectCounts(/^1 workspace$/, /^2 tickets$/);
    expect(await fleet.getStats()).toMatchObject({ seated: 1, waiting: 2 });
  });

  test('editing an endpoint’s headers keeps the stored values that are left unchanged', async () => {
    const { secret } = await createTenant(admin);
    const receiver = await startReceiver();
    try {
      const headers = { 'X-Kept': 'one', 'X-Dropped': 'two' };
      const endpoint = await createEndpoint(secret, receiver.createEndpoint(), { headers });
      const page = await openConsole(browser, secret, `webhooks/${endpoint.id}`);
      await clickButton(page, 'Edit');
      await page.getByText('More settings').click();
      await getField(page, 'Request headers').fill('X-Kept: (unchanged)\nX-New');
      await clickButton(page, 'Save');
      expect(await readFocusedError(page)).toContain('“Name: value”');

      await getField(page, 'Request headers').fill('X-Kept: (unchanged)\n\nX-New: a: b ');
      await clickButton(page, 'Save');
      await waitForText(page, /^Saved\.$/);
      await endpoint.ping();
      const [{ headers: sent }] = await endpoint.hook.waitFor(1);
      expect([sent['x-kept'], sent['x-new'], sent['x-dropped']]).toEqual([
        'one',
        'a: b',
        undefined,
      ]);
    } finally {
      await receiver.close();
    }
  });

  test('an issuer can be limited to some workspaces, and opened to all again', async () => {
    const { workspace } = await createTenant(admin, { name: 'Clinic' });
    const { issuer, path } = await trustIssuer(admin, workspace.account_id);
    const page = await openConsole(browser, admin, `issuers/${issuer.id}`);
    await clickButton(page, 'Edit');
    await page.getByLabel('Only some').check();
    await clickButton(page, 'Save');
    await waitForText(page, 'Workspaces needs at least one choice.');
    await page.getByLabel('Clinic', { exact: true }).check();
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await clickButton(page, 'Save');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await expectSuccess(admin.get(path))).toMatchObject({ workspace_ids: [workspace.id] });

    await clickButton(page, 'Edit');
    await page.getByLabel('Only some').uncheck();
    await clickButton(page, 'Save');
    await waitForText(page, 'All of the account’s');
  });
});
