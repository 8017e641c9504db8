import { expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { LANGUAGE_NAMES } from '../../libs/console/shared/i18n/languages.js';
import { expectSuccess } from '../support/api.js';
import {
  describeInBrowser,
  findAccessibilityViolations,
  PHONE,
  useBrowser,
} from '../support/browser.js';
import { clickButton, MARKUP, waitForText } from '../support/console.js';
import { activateByKeyboard, tabTo } from '../support/keyboard.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';
import { loseNextReply, openDesk, refetchUntilText } from '../support/walk-in-pages.js';
import { createQueue } from '../support/walk-in.js';

const UNKNOWN_OUTCOME_TEXT = 'may or may not have worked';

describeInBrowser('the walk-in join page', () => {
  // A Monday.
  const anteroom = useTestApp({ clock: Date.parse('2030-01-07T08:00:00Z') });
  const browser = useBrowser();

  async function createFixture(settings: object = {}) {
    const { secret } = await createTenant(anteroom.admin);
    const queue = await createQueue(secret, { self_join: true, ...settings });
    const listAnswers = async () =>
      (await expectSuccess(secret.get(`${queue.path}/entries`))).data.map(
        ({ metadata }: { metadata: object }) => metadata,
      );
    return { secret, queue, listAnswers };
  }

  async function submitName(page: Page, name: string) {
    await page.getByLabel('Name').fill(name);
    await clickButton(page, 'Join the line');
  }

  test('users’ text stays text on every page, and no public page has the answers', async () => {
    const { queue, secret } = await createFixture({ name: MARKUP, join_fields: ['name', 'phone'] });
    const board = await browser.open(queue.view.board_url, { colorScheme: 'dark' });
    const phone = await browser.open(queue.view.join_url, PHONE);
    await phone.getByLabel('Phone').fill('555 0100');
    expect(await findAccessibilityViolations(phone)).toEqual([]);
    await submitName(phone, `${MARKUP} Private`);
    await waitForText(board.getByRole('region', { name: 'Next' }), /^1$/);

    const desk = await openDesk(browser, secret, queue, '<i>Desk 2');
    await waitForText(desk, `${MARKUP} Private Phone: 555 0100`);
    await clickButton(desk, 'Call next');
    await waitForText(phone, 'Please go to <i>Desk 2.');
    await waitForText(board.getByRole('status'), '1 <i>Desk 2');

    for (const page of [phone, board, desk]) {
      expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe(MARKUP);
      expect(await page.locator('main :is(img, b, i)').count()).toBe(0);
      expect(await findAccessibilityViolations(page)).toEqual([]);
    }
    for (const page of [phone, board]) expect(await page.content()).not.toMatch(/Private|555 0100/);
  });

  test('a closed or full queue says so before anything is typed, and an outage passes', async () => {
    const opening_hours = { tue: [['09:30', '17:00']] };
    const { queue } = await createFixture({
      max_entries: 1,
      opening_hours,
      timezone: 'Asia/Tokyo',
    });
    const phone = await browser.open(queue.view.join_url, { ...PHONE, locale: 'en-GB' });
    await waitForText(phone, /closed for now\. It opens Tuesday 0?9:30\./);

    await phone.context().setOffline(true);
    await refetchUntilText(phone, 'No connection');
    await phone.context().setOffline(false);
    await queue.updateSettings({ opening_hours: null });
    await queue.join();
    await refetchUntilText(phone, 'The line is full.');
    expect(await phone.getByRole('button').count()).toBe(0);
  });

  test('a blank or malformed answer is refused beside its field, and the others are kept', async () => {
    const join_fields = ['name', { name: 'mobile', label: 'Mobile number', type: 'tel' }];
    const { queue, listAnswers } = await createFixture({ join_fields });
    const phone = await browser.open(queue.view.join_url);
    await activateByKeyboard(phone.getByRole('button', { name: 'Join the line' }));
    await waitForText(phone, 'Please fill this in.');
    await phone.keyboard.type('Ann');
    await tabTo(phone.getByLabel('Mobile number'));
    await phone.keyboard.type('soon\n');
    await waitForText(phone, 'Please enter a phone number.');
    await phone.keyboard.press('ControlOrMeta+A');
    await phone.keyboard.type('555 0100\n');
    await waitForText(phone, 'You’re next');
    expect(await listAnswers()).toEqual([{ name: 'Ann', mobile: '555 0100' }]);
  });

  test('a 503, a lost reply, a reload, a double click and a second tab make one entry', async () => {
    const { queue, listAnswers } = await createFixture({ join_fields: ['name'] });
    const phone = await browser.open(queue.view.join_url, PHONE);
    const secondTab = await phone.context().newPage();
    await secondTab.goto(queue.view.join_url);
    await secondTab.getByLabel('Name').fill('John');
    // Its polls fail, so it still shows the form after the first tab has joined.
    await secondTab.route(/\/public\/queues\/[^/]+$/, (route) => route.abort());

    const unavailable = { status: 503, json: { error: { code: 'unavailable', message: '' } } };
    await phone.route(/\/entries$/, (route) => route.fulfill(unavailable), { times: 1 });
    await submitName(phone, 'Jhon');
    await waitForText(phone, UNKNOWN_OUTCOME_TEXT);
    await loseNextReply(phone);
    await Promise.all([phone.waitForEvent('requestfailed'), submitName(phone, 'Jhon')]);
    expect(await listAnswers()).toEqual([{ name: 'Jhon' }]);

    await phone.reload();
    await phone.getByLabel('Name').fill('John');
    await phone.getByRole('button', { name: 'Join the line' }).dblclick();
    await waitForText(phone, 'You’re next');
    await Promise.all([secondTab.waitForURL(/\/t\//), secondTab.keyboard.press('Enter')]);
    expect(await listAnswers()).toEqual([{ name: 'John' }]);
  });

  test('a customer who scans again sees their place, call or expiry, and can take a new number', async () => {
    const { queue, secret } = await createFixture({ entry_ttl: 60 });
    const phone = await browser.open(queue.view.join_url, PHONE);
    await clickButton(phone, 'Join the line');
    await waitForText(phone, 'You’re next');
    await phone.goto(queue.view.join_url);
    await waitForText(phone, 'See your place');
    expect(await phone.getByRole('button').count()).toBe(0);

    const entry = await queue.dequeue({ counter: 'Desk 2' });
    await refetchUntilText(phone, 'Please go to Desk 2.');
    await queue.requeue(entry, 'front');
    await anteroom.advanceClock(61_000);
    await refetchUntilText(phone, 'It was in line for too long.');
    await clickButton(phone, 'Take a new number');
    await clickButton(phone, 'Join the line');
    await waitForText(phone, 'You’re next');
    expect(await queue.listNumbers()).toEqual([2]);

    await expectSuccess(secret.delete(queue.path));
    await phone.goto(queue.view.join_url);
    await waitForText(phone, 'This line cannot be joined here');
  });

  test('only the poster has the QR code, and it prints without controls', async () => {
    const { queue } = await createFixture();
    const page = await browser.open(queue.view.join_url, PHONE);
    await waitForText(page, 'Join the line');
    expect(await page.getByRole('img').count()).toBe(0);
    await page.goto(`${queue.view.join_url}?poster`);
    await waitForText(page, 'Print this code');
    await page.emulateMedia({ media: 'print' });
    expect(await page.getByRole('img', { name: 'QR code' }).isVisible()).toBe(true);
    expect(await page.locator('button:visible, select:visible').count()).toBe(0);
  });

  test('a kiosk prints each ticket, and resets its answers and language for the next person', async () => {
    const { queue, listAnswers } = await createFixture({
      join_fields: ['name'],
      number_prefix: 'K',
    });
    const kiosk = await browser.open('about:blank');
    await kiosk.clock.install();
    await kiosk.addInitScript(
      `window.printed = []; window.print = () => printed.push(document.querySelector('strong').textContent)`,
    );
    await kiosk.goto(`${queue.view.join_url}?kiosk=print`);

    await kiosk.getByLabel('Language').selectOption('es');
    await kiosk.getByLabel('Nombre').fill('Ana');
    await clickButton(kiosk, 'Unirse a la fila');
    await kiosk.getByRole('img', { name: 'Código QR' }).waitFor();
    await kiosk.clock.runFor(21_000);
    await kiosk.getByLabel('Name').fill('Abandoned');
    await kiosk.clock.fastForward(61_000);
    await waitUntil(async () => (await kiosk.getByLabel('Name').inputValue()) === '');

    await tabTo(kiosk.getByLabel('Name'));
    await kiosk.keyboard.type('Ana\n');
    await waitForText(kiosk, 'K2');
    await kiosk.clock.runFor(200);
    await activateByKeyboard(kiosk.getByRole('button', { name: 'Done' }));
    await waitForText(kiosk, 'Join the line');
    expect(await listAnswers()).toEqual([{ name: 'Ana' }, { name: 'Ana' }]);
    expect(await kiosk.evaluate('[printed, localStorage.length]')).toEqual([['K1', 'K2'], 0]);
  });

  test('a kiosk’s entry needs neither a heartbeat nor a confirmation', async () => {
    const { queue } = await createFixture({
      join_fields: ['name'],
      heartbeat_timeout: 30,
      confirmation_window: 20,
    });
    const kiosk = await browser.open(`${queue.view.join_url}?kiosk`);
    await kiosk.getByLabel('Name').fill('Ana');
    await clickButton(kiosk, 'Join the line');
    await kiosk.getByRole('img', { name: 'QR code' }).waitFor();
    await anteroom.advanceClock(600_000);
    expect(await queue.dequeue()).toMatchObject({ metadata: { name: 'Ana' }, in_person: true });
  });

  test('a page follows the browser’s language, loads only that catalogue, and remembers its switch', async () => {
    const { queue } = await createFixture();
    const phone = await browser.open(queue.view.join_url, { ...PHONE, locale: 'pt-BR' });
    await waitForText(phone, 'Entrar na fila');
    const urls = await phone.evaluate<string[]>(
      `performance.getEntriesByType('resource').map(({ name }) => name)`,
    );
    expect(urls.flatMap((url) => /assets\/([a-z]{2})-[\w-]{8}\.js/.exec(url)?.[1] ?? [])).toEqual([
      'pt',
    ]);

    const labels = new Set();
    for (const language of Object.keys(LANGUAGE_NAMES)) {
      await phone.getByRole('combobox').selectOption(language);
      await phone
        .locator(`html[lang=${language}][dir=${language === 'ar' ? 'rtl' : 'ltr'}]`)
        .waitFor();
      labels.add(await phone.getByRole('button').textContent());
    }
    expect(labels.size).toBe(7);
    await phone.getByRole('button').click();
    await waitForText(phone, 'أنت التالي');
  });
});
