import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { type Api, expectSuccess } from '../support/api.js';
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
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';

const listItems = async (api: Api, path: string) =>
  (await expectSuccess(api.get(`/api/v1/${path}`))).data;

async function downloadCsv(page: Page) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    clickButton(page, 'Download CSV'),
  ]);
  return (await readFile(await download.path(), 'utf8')).trim().split(/\r?\n/);
}

describeInBrowser('the console’s support and usage pages', () => {
  const anteroom = useTestApp();
  const { admin } = anteroom;
  const browser = useBrowser();

  test.each(['operator', 'tenant'])(
    'the %s finds a user, promotes, removes, ends and erases',
    async (role) => {
      const fleet = await createFleet(admin, { workspace: { max_priority: 3 } });
      const subject = `${MARKUP} ?&#/${role}`;
      const session = await fleet.mint({ subject });
      const otherTicket = await fleet.join({ subject: randomUUID() });
      const ticket = await fleet.join({ subject, metadata: { plan: 'pro' } });
      const page = await openConsole(
        browser,
        role === 'operator' ? admin : fleet.secret,
        'support',
      );
      const getRows = (name: string) => page.getByRole('table', { name }).locator('tbody tr');

      await page.getByRole('searchbox', { name: 'Ticket' }).fill(ticket.slice(0, 8));
      await waitForText(page, 'Enter the whole ticket id');
      await page.getByRole('searchbox', { name: 'Ticket' }).fill(` ${ticket.toUpperCase()} `);
      await waitForText(page, '{"plan":"pro"}');
      expect(await getRows('Tickets').count()).toBe(1);
      await page.getByRole('link', { name: subject }).click();
      await waitForText(getRows('Sessions'), session.session_id);
      expect(await page.getByRole('searchbox', { name: 'Subject' }).inputValue()).toBe(subject);

      await clickButton(page, 'Promote');
      await page.getByLabel('New priority').fill('4');
      await clickButton(page, 'Promote');
      await waitForText(page.getByRole('alert'), 'above the workspace’s Highest priority');
      await page.getByLabel('New priority').fill('3');
      await clickButton(page, 'Promote');
      await waitForText(page, 'The ticket is at position 1.');
      expect(await fleet.getStatus(otherTicket)).toMatchObject({ position: 2 });
      expect(await findAccessibilityViolations(page)).toEqual([]);

      await submitDialog(page, 'Remove', 'Remove');
      await submitDialog(page, 'End', 'End');
      expect(await fleet.isLive(session)).toBe(false);
      expect(await listItems(fleet.secret, 'sessions/queue')).toMatchObject([
        { ticket: otherTicket },
      ]);

      await fleet.cancel(otherTicket);
      await waitUntil(async () => (await listItems(fleet.secret, 'history')).length === 3);
      await refetchViews(page);
      await waitForText(getRows('History'), 'Session ended');
      await waitForText(getRows('History').filter({ hasText: ticket }), 'Removed from the line');
      await clickButton(page, 'Erase history');
      await waitForText(page, '2 finished waits and sessions');
      await clickButton(page, 'Erase');
      await waitForText(page, 'No history');
      expect(await listItems(fleet.secret, 'history')).toMatchObject([{ ticket: otherTicket }]);
    },
  );

  test('stored usage is plotted for a fleet and for a workspace, and is exported', async () => {
    const fleet = await createFleet(admin, { pods: { a: { seats: 2 } } });
    const neighbour = await fleet.addTenant();
    const page = await openConsole(browser, admin, `fleets/${fleet.id}`);
    await waitForText(page, 'No usage in the last hour');
    const sessions = [await fleet.mint(), await neighbour.mint()];
    await fleet.cancel(await fleet.join());
    await anteroom.advanceClock(90_000);
    await fleet.endSession(sessions[0]);
    await neighbour.endSession(sessions[1]);
    await anteroom.advanceClock(120_000);
    await waitUntil(async () => {
      const rows = await listItems(admin, `admin/usage?fleet_id=${fleet.id}&group_by=fleet`);
      return (
        rows.reduce((sum: number, row: { seat_seconds: number }) => sum + row.seat_seconds, 0) ===
        180
      );
    });

    const tenantPage = await openConsole(browser, fleet.secret, 'usage?range=year');
    await refetchViews(page);
    for (const [view, totals] of [
      [page, ['3', '2', '1', '3']],
      [tenantPage, ['2', '1', '1', '1.5']],
    ] as const) {
      await view.locator('.chart canvas').nth(3).waitFor();
      expect(await view.locator('.panel dd').allTextContents()).toEqual(totals);
    }
    expect(await findAccessibilityViolations(page)).toEqual([]);

    const [header, ...lines] = await downloadCsv(tenantPage);
    expect(header).toMatch(/^start,workspace_id,joined,/);
    expect(new Set(lines.map((line) => line.split(',')[1]))).toEqual(new Set([fleet.workspace.id]));
    expect((await downloadCsv(page)).join()).toContain(neighbour.workspace.id);
  });
});
