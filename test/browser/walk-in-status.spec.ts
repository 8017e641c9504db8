import { expect, test } from '@jest/globals';
import { expectSuccess } from '../support/api.js';
import { describeInBrowser, PHONE, useBrowser } from '../support/browser.js';
import { clickButton, waitForText } from '../support/console.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';
import { refetchUntilText } from '../support/walk-in-pages.js';
import { createQueue } from '../support/walk-in.js';

describeInBrowser('the walk-in status page and board', () => {
  const anteroom = useTestApp({ clock: Date.parse('2030-01-07T08:00:00Z') });
  const browser = useBrowser();

  async function createFixture(settings: object = {}) {
    const { secret } = await createTenant(anteroom.admin);
    return { secret, queue: await createQueue(secret, { self_join: true, ...settings }) };
  }

  test('a customer confirms, finds their entry again from the join page, and leaves only after confirming', async () => {
    const { queue } = await createFixture({ confirmation_window: 60 });
    const phone = await browser.open(queue.view.join_url, PHONE);
    await clickButton(phone, 'Join the line');
    await clickButton(phone, 'Confirm');
    await waitForText(phone, 'You’re confirmed');

    await phone.goto(queue.view.join_url);
    await phone.getByRole('link', { name: 'See your place' }).click();
    phone.once('dialog', (dialog) => void dialog.dismiss());
    await clickButton(phone, 'Leave the line');
    expect(await queue.listNumbers('confirmed')).toEqual([1]);

    phone.once('dialog', (dialog) => void dialog.accept());
    await clickButton(phone, 'Leave the line');
    await waitForText(phone, 'You have left the line');
    expect(await queue.listNumbers()).toEqual([]);
  });

  test('a status page sends heartbeats only once it has been visible', async () => {
    const { queue } = await createFixture({ heartbeat_timeout: 60 });
    const [previewed, visible] = await queue.addEntries(2);
    await anteroom.advanceClock(50_000);

    for (const entry of [previewed, visible]) {
      const page = await browser.open('about:blank', PHONE);
      await page.clock.install();
      await page.addInitScript(
        `Object.defineProperty(document, 'hidden', { value: ${entry === previewed} })`,
      );
      await page.goto(entry.status_url);
      await waitForText(page, 'Keep this page open');
      // The page starts its timer once it has been painted.
      await page.clock.runFor(200);
      const expectedUrl = entry === visible ? /heartbeat$/ : /entries\/[^/]+$/;
      await Promise.all([page.waitForResponse(expectedUrl), page.clock.runFor(5000)]);
    }

    await anteroom.advanceClock(20_000);
    expect(await queue.listNumbers()).toEqual([visible.number]);
  });

  test('the countdown follows the server’s clock, not the phone’s', async () => {
    const { queue } = await createFixture({ confirmation_window: 10 });
    const phone = await browser.open('about:blank', PHONE);
    await phone.clock.install({ time: anteroom.nowMs - 90_000 });
    await phone.goto((await queue.join()).status_url);
    expect(await phone.getByRole('timer').textContent()).toMatch(/^0:(0[5-9]|10) left to confirm$/);
  });

  test('the status page says that its queue closed, that staff removed it, or that its queue is gone', async () => {
    const { queue, secret } = await createFixture();
    const [removed, other] = await queue.addEntries(2);
    const phone = await browser.open(removed.status_url, PHONE);
    await queue.updateSettings({ open: false });
    await refetchUntilText(phone, 'closed to newcomers. You keep your place.');
    await queue.removeEntry(removed);
    await refetchUntilText(phone, 'Staff removed you from the line');

    await phone.goto(other.status_url);
    await waitForText(phone, 'You’re next');
    await expectSuccess(secret.delete(queue.path));
    await refetchUntilText(phone, 'This line no longer exists');
    await waitUntil(async () => (await phone.title()) === 'This line no longer exists');
  });

  test('the board keeps each counter’s call and whole name, and drops them on a new day', async () => {
    const { queue } = await createFixture();
    await queue.addEntries(14);
    await queue.dequeue({ counter: 'Consultation Room 1' });
    for (let count = 0; count < 13; count++)
      await queue.dequeue({ counter: 'Consultation Room 2' });
    const board = await browser.open(queue.view.board_url);
    const calls = board.getByRole('region', { name: 'Now serving' }).getByRole('listitem');
    await calls.first().waitFor();
    expect(await calls.allTextContents()).toEqual([
      '1 Consultation Room 1',
      '14 Consultation Room 2',
    ]);
    expect(
      await calls.evaluateAll(
        (items) => items.filter((item) => item.scrollWidth > item.clientWidth).length,
      ),
    ).toBe(0);

    await anteroom.advanceClock(17 * 3_600_000);
    await queue.join();
    await waitForText(board, 'Please wait for your number');
    await waitForText(board.getByRole('region', { name: 'Next' }), /^1$/);
  });
});
