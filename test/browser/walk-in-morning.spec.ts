import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import {
  describeInBrowser,
  findAccessibilityViolations,
  PHONE,
  useBrowser,
} from '../support/browser.js';
import { clickButton, openConsole, waitForText } from '../support/console.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';
import {
  openDesk,
  recordSounds,
  refetchUntilText,
  waitForServing,
} from '../support/walk-in-pages.js';
import { createQueue } from '../support/walk-in.js';

const DATE = '2030-01-07';
const MORNING_TIMEOUT_MS = 120_000;

async function readTable(page: Page, name: string) {
  const table = page.getByRole('table', { name });
  await table.waitFor();
  const rows = await table.locator('tbody tr').all();
  return Promise.all(
    rows.map(async (row) => (await row.locator('td').allTextContents()).join('|')),
  );
}

describeInBrowser('a clinic’s morning', () => {
  const anteroom = useTestApp({ clock: Date.parse(`${DATE}T08:50:00Z`) });
  const browser = useBrowser();
  const advanceMinutes = (minutes: number) => anteroom.advanceClock(minutes * 60_000);

  test(
    'two desks serve two queues, the board and phones follow, and the report agrees',
    async () => {
      const { secret, issueKey } = await createTenant(anteroom.admin);
      const settings = { self_join: true, join_fields: [{ name: 'name', required: true }] };
      const doctor = await createQueue(secret, { ...settings, name: 'Doctor', number_prefix: 'D' });
      const pharmacy = await createQueue(secret, {
        ...settings,
        name: 'Pharmacy',
        number_prefix: 'P',
        language: 'es-MX',
      });

      const board = await browser.open(`${doctor.view.board_url}?with=${pharmacy.id}`);
      const getSounds = await recordSounds(board);
      await board.getByLabel('Sound').selectOption('voice');
      await board.getByText('Now serving').click();
      const listSpeech = async () => (await getSounds()).filter((sound) => sound !== 'tone');
      let speechCount = 0;
      async function expectAnnouncement(expected: string) {
        await waitUntil(async () => (await listSpeech()).length > speechCount);
        expect((await listSpeech()).slice(speechCount++)).toEqual([expected]);
      }

      const room = await openDesk(browser, await issueKey('staff'), doctor, 'Room 1');
      const window = await openDesk(browser, await issueKey('staff'), pharmacy, 'Window');
      await window.getByText('Serve other queues too').click();
      await window.getByRole('checkbox', { name: 'Doctor' }).check();

      async function joinByPhone(locale: string, name: string) {
        const phone = await browser.open(doctor.view.join_url, { ...PHONE, locale });
        await phone.getByRole('textbox').fill(name);
        await phone.getByRole('button').click();
        await phone.waitForURL(/\/t\//);
        return phone;
      }

      // 08:50. D1 and D2 join by phone, and staff add D3 with priority.
      const englishPhone = await joinByPhone('en-US', 'Ann');
      const arabicPhone = await joinByPhone('ar-EG', 'ليلى');
      await clickButton(room, 'Add a person');
      await room.getByLabel('Name', { exact: true }).fill('Urgent');
      await room.getByLabel('Priority').selectOption('5');
      await clickButton(room, 'Add');
      await waitForText(room, 'Their number is D3.');
      await refetchUntilText(arabicPhone, /^3$/);
      await waitForText(board, '3 people waiting');

      // 09:00. P1 joins. The room calls D3, and the window D1, who has waited longer than P1.
      await advanceMinutes(10);
      await pharmacy.join({ name: 'Pat' });
      await room.keyboard.press('n');
      await waitForServing(room, 'D3');
      await expectAnnouncement('en: Number D 3. Please go to Room 1.');
      await refetchUntilText(window, 'Pat');
      await refetchUntilText(window, '3 in line');
      await window.keyboard.press('n');
      await expectAnnouncement('en: Number D 1. Please go to Window.');
      await waitForText(englishPhone, 'Please go to Window.');
      expect(await board.locator('.serving li').allTextContents()).toEqual([
        'D3 Room 1',
        'D1 Window',
      ]);

      // 09:02. D1 does not come.
      await advanceMinutes(2);
      await window.keyboard.press('r');
      await expectAnnouncement('en: Number D 1. Please go to Window.');
      await waitForText(englishPhone, 'We are calling you again');
      await waitForServing(window, 'D1');
      await window.keyboard.press('x');
      await waitForServing(window, '–');
      await waitForText(englishPhone, 'You missed your call');

      // 09:06. The room's next call completes D3, and the window calls P1.
      await advanceMinutes(4);
      await room.keyboard.press('n');
      await expectAnnouncement('en: Number D 2. Please go to Room 1.');
      await waitForText(arabicPhone, 'حان دورك');
      await refetchUntilText(window, '1 in line');
      await window.keyboard.press('n');
      await expectAnnouncement('es-MX: Número P 1. Diríjase a Window.');

      // 09:14. The room sends D2 on to the pharmacy, where the window serves her.
      await advanceMinutes(8);
      await room.keyboard.press('t');
      await waitForText(room, 'Number D2 was sent on to Pharmacy.');
      await waitForText(arabicPhone, /تم تحويلك إلى .Pharmacy/);
      await waitForText(board.getByRole('region', { name: 'Pharmacy' }), 'D2');
      for (const page of [board, arabicPhone, window])
        expect(await findAccessibilityViolations(page)).toEqual([]);
      await advanceMinutes(1);
      await window.keyboard.press('n');
      await expectAnnouncement('es-MX: Número D 2. Diríjase a Window.');
      await waitForServing(window, 'D2');
      await advanceMinutes(3);
      await window.keyboard.press('s');
      await waitForText(arabicPhone, 'شكرًا لزيارتك');
      expect((await getSounds()).filter((sound) => sound === 'tone')).toHaveLength(2 * speechCount);

      const manager = await openConsole(browser, secret, `queues/${doctor.id}/report?to=${DATE}`);
      expect(await readTable(manager, 'By hour')).toEqual([
        '08:00|3|3|1|1|1|0|0|10 min|16 min|6 min',
      ]);
      expect(await readTable(manager, 'By counter')).toEqual([
        'Room 1|2|1|0|1|10 min|6 min',
        'Window|1|0|1|0|10 min|–',
      ]);
      await waitUntil(async () => (await manager.locator('figure canvas').count()) === 4);
      expect(await findAccessibilityViolations(manager)).toEqual([]);

      await manager.goto(manager.url().replace(doctor.id, pharmacy.id));
      await manager.getByRole('heading', { name: 'Pharmacy' }).waitFor();
      expect(await readTable(manager, 'By hour')).toEqual([
        '09:00|2|2|2|0|0|0|0|1 min|6 min|3 min',
      ]);
      const [download] = await Promise.all([
        manager.waitForEvent('download'),
        clickButton(manager, 'Download CSV'),
      ]);
      expect((await readFile(await download.path(), 'utf8')).trimEnd().split(/\r?\n/)).toEqual([
        expect.stringMatching(/^\uFEFFentry_id,label,/),
        expect.stringContaining(`,P1,0,dequeued,served,,Window,${DATE} 09:00:00,${DATE} 09:06:00,`),
        expect.stringContaining(`,D2,0,dequeued,served,,Window,${DATE} 09:14:00,${DATE} 09:15:00,`),
      ]);
    },
    MORNING_TIMEOUT_MS,
  );
});
