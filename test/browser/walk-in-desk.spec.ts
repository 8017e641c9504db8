import { expect, test } from '@jest/globals';
import { expectSuccess } from '../support/api.js';
import { describeInBrowser, findAccessibilityViolations, useBrowser } from '../support/browser.js';
import { clickButton, openConsole, submitDialog, waitForText } from '../support/console.js';
import { activateByKeyboard, tabTo } from '../support/keyboard.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import {
  loseNextReply,
  openDesk,
  refetchUntilText,
  waitForServing,
} from '../support/walk-in-pages.js';
import { createQueue } from '../support/walk-in.js';

const UNKNOWN_OUTCOME_TEXT = 'may or may not have taken effect';

describeInBrowser('the walk-in console', () => {
  const anteroom = useTestApp();
  const browser = useBrowser();

  async function createFixture(settings: object = {}) {
    const tenant = await createTenant(anteroom.admin);
    const queue = await createQueue(tenant.secret, settings);
    const staff = await tenant.issueKey('staff');
    return { ...tenant, queue, staff };
  }

  test('staff see every digit of the metadata, and no manager’s controls', async () => {
    const { queue, secret, staff } = await createFixture();
    const body = '{"metadata":{"id":9007199254740993,"toString":1,"isLosslessNumber":true}}';
    await expectSuccess(secret.post(`${queue.path}/entries`, body));
    await queue.join(['a list']);
    const desk = await openDesk(browser, staff, queue);
    await waitForText(desk, 'Id: 9007199254740993');
    await waitForText(desk, '["a list"]');
    expect(await desk.getByText(/^(Settings|Report)$/).count()).toBe(0);
  });

  test('a desk calls nobody until its counter has a name, and typing it triggers no shortcut', async () => {
    const { queue, staff } = await createFixture();
    await queue.addEntries(2);
    const desk = await openConsole(browser, staff, `queues/${queue.id}`);
    await waitForText(desk, '2 in line');
    await desk.keyboard.press('n');
    await waitForText(desk, 'Name your counter first');
    await desk.keyboard.type('Window nine\nn');
    await waitForServing(desk, '1');
    expect(await queue.listNumbers()).toEqual([2]);
    expect(await desk.getByRole('textbox', { name: 'Your counter' }).inputValue()).toBe(
      'Window nine',
    );
  });

  test('Now serving comes from the server, after a reload and after another desk’s action', async () => {
    const { queue, staff } = await createFixture();
    const [first] = await queue.addEntries(2);
    const desk = await openDesk(browser, staff, queue);
    await desk.keyboard.press('n');
    await waitForServing(desk, '1');
    await queue.dequeue({ counter: 'Desk 2' });
    await desk.reload();
    await waitForServing(desk, '1');
    await queue.requeue(first, 'back');
    await refetchUntilText(desk, '1 in line');
    await waitForServing(desk, '–');
  });

  test('rows do not move under the pointer when another desk calls', async () => {
    const { queue, staff } = await createFixture();
    await queue.addEntries(4);
    const desk = await openDesk(browser, staff, queue);
    await desk.getByRole('button', { name: 'Call number 2' }).hover();
    await queue.dequeue({ counter: 'Desk 2' });
    await refetchUntilText(desk, '3 in line');
    await desk.mouse.down();
    await desk.mouse.up();
    await waitForText(desk, 'Call number 2 to Desk 1?');
    await clickButton(desk, 'Call');
    await waitForServing(desk, '2');
    expect(await queue.listNumbers()).toEqual([3, 4]);
  });

  test('after a lost reply to Call next and a Put back, Call next calls that person', async () => {
    const { queue, staff } = await createFixture();
    const [first] = await queue.addEntries(2);
    const desk = await openDesk(browser, staff, queue);
    await loseNextReply(desk);
    await clickButton(desk, 'Call next');
    await waitForText(desk, UNKNOWN_OUTCOME_TEXT);
    await clickButton(desk, 'Close');
    await submitDialog(desk, 'Put back number 1', 'Put back');
    await waitForServing(desk, '–');
    await clickButton(desk, 'Call next');
    await waitForServing(desk, '1');
    expect(await queue.getEntry(first)).toMatchObject({ state: 'dequeued', counter: 'Desk 1' });
  });

  test('a call from another queue completes the current one, and a retry calls nobody else', async () => {
    const { queue, secret, staff } = await createFixture();
    const lab = await createQueue(secret, { name: 'Lab', number_prefix: 'L' });
    const [first] = await queue.addEntries(2);
    await queue.dequeue({ counter: 'Desk 1' });
    for (const priority of [1, 1]) await lab.joinWith({ priority });
    const desk = await openDesk(browser, staff, queue);
    await desk.getByText('Serve other queues too').click();
    await desk.getByRole('checkbox', { name: 'Lab' }).check();
    await waitForText(desk, '3 in line');

    await desk.route(/\/dequeue\b/, (route) => route.fetch().then(() => route.abort()), {
      times: 1,
    });
    await desk.keyboard.press('n');
    await waitForText(desk, UNKNOWN_OUTCOME_TEXT);
    await desk.keyboard.press('Enter');
    await desk.getByRole('dialog').waitFor({ state: 'detached' });
    await waitForServing(desk, 'L1');
    expect(await lab.listNumbers()).toEqual([2]);
    expect((await queue.getEntry(first)).outcome).toBe('served');
  });

  test('among several queues, Transfer has no target until one is chosen, and its key keeps that one', async () => {
    const { queue, secret, staff } = await createFixture();
    const lab = await createQueue(secret, { name: 'Lab' });
    await createQueue(secret, { name: 'Pharmacy' });
    await queue.join();
    const desk = await openDesk(browser, staff, queue);
    await desk.keyboard.press('n');
    await waitForServing(desk, '1');
    await tabTo(desk.getByLabel('Transfer to'));
    await desk.keyboard.press('t');
    await waitForText(desk, 'Choose the queue to transfer to.');
    for (const key of ['ArrowDown', 't']) await desk.keyboard.press(key);
    await waitForText(desk, 'Number 1 was sent on to Lab.');
    expect(await lab.listNumbers()).toHaveLength(1);
  });

  test('correcting a name after a lost reply leaves one entry, with the new name', async () => {
    const { queue, secret, staff } = await createFixture();
    const desk = await openDesk(browser, staff, queue);
    await loseNextReply(desk);
    await clickButton(desk, 'Add a person');
    await desk.getByLabel('Name', { exact: true }).fill('Jhon');
    await clickButton(desk, 'Add');
    await waitForText(desk, UNKNOWN_OUTCOME_TEXT);
    await desk.getByLabel('Name', { exact: true }).fill('John');
    await clickButton(desk, 'Try again');
    await waitForText(desk, 'Their number is 1.');
    expect((await expectSuccess(secret.get(`${queue.path}/entries`))).data).toMatchObject([
      { metadata: { name: 'John' } },
    ]);
  });

  test('a person whom staff add does not expire, staff can show their link, and Expired gives the reason', async () => {
    const { queue, staff } = await createFixture({
      heartbeat_timeout: 30,
      confirmation_window: 60,
    });
    const desk = await openDesk(browser, staff, queue);
    await submitDialog(desk, 'Add a person', 'Add', { Name: 'Cy' });
    await queue.join();
    await anteroom.advanceClock(90_000);
    expect(await queue.listNumbers()).toEqual([1]);

    await clickButton(desk, 'Expired');
    await waitForText(desk, 'their page was closed or asleep');
    await clickButton(desk, 'Link of number 1');
    const phone = await browser.open(await desk.locator('dialog code').innerText());
    await waitForText(phone, 'You’re next');
  });

  test('a search and Show more reach a person beyond the rows that are shown', async () => {
    const { queue, staff } = await createFixture();
    await queue.addEntries(26);
    await queue.join({ name: 'Zoë' });
    const desk = await openDesk(browser, staff, queue);
    await waitForText(desk, 'Showing the first 25');
    await desk.getByRole('searchbox').fill('zoë');
    await waitForText(desk, 'Zoë');
    expect(await desk.getByRole('list', { name: 'The line' }).getByRole('listitem').count()).toBe(
      1,
    );

    await desk.getByRole('searchbox').clear();
    await clickButton(desk, 'Show more');
    await desk.getByRole('button', { name: 'Call number 26' }).waitFor();
  });

  test('the queue form takes typed questions and hours by keyboard, and names a bad range', async () => {
    const { secret } = await createTenant(anteroom.admin);
    const page = await openConsole(browser, secret);
    const typeInto = async (label: string, text: string) => {
      await tabTo(page.getByLabel(label, { exact: true }));
      await page.keyboard.type(text);
    };
    await activateByKeyboard(page.getByRole('button', { name: 'New queue' }));
    await typeInto('Name', 'Deli');
    await typeInto('Number prefix', 'D');
    await activateByKeyboard(page.getByRole('button', { name: 'Add a question' }));
    await typeInto('Question 1', 'Mobile number');
    await typeInto('Answer to question 1', 'P');
    await typeInto('Question 1 is required', ' ');
    await activateByKeyboard(page.getByRole('button', { name: 'Add a question' }));
    await page.keyboard.type('mobile NUMBER\n');
    await waitForText(page, 'The join form has “mobile NUMBER” twice.');
    await activateByKeyboard(page.getByRole('button', { name: 'Remove question 2' }));
    await activateByKeyboard(page.getByText('More settings'));
    await typeInto('Monday', '9-12, 1 pm – 5.30 pm');
    await typeInto('Friday', '22:00-02:00');
    await typeInto('Language of spoken calls', 'Deu');
    await typeInto('Joins a minute', '50\n');
    await waitForText(page, 'The opening schedule has “22:00-02:00” on Friday, which does not end');
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await typeInto('Friday', '22:00-00:00\n');
    await waitForText(page, '0 in line');

    expect(
      await expectSuccess(secret.get(`/v1/queues/${page.url().split('/').at(-1)}`)),
    ).toMatchObject({
      name: 'Deli',
      number_prefix: 'D',
      join_fields: [{ name: 'mobile_number', label: 'Mobile number', type: 'tel', required: true }],
      opening_hours: {
        mon: [
          ['09:00', '12:00'],
          ['13:00', '17:30'],
        ],
        fri: [['22:00', '24:00']],
      },
      language: 'de',
      joins_per_minute: 50,
      on_events: ['position_changed', 'confirmation_required', 'expired', 'dequeued'],
    });
  });

  test('the form says whether a secret is set, and keeps it and all else that was not edited', async () => {
    const unedited = {
      join_fields: ['name', 'phone'],
      opening_hours: { mon: [['09:00', '12:00']] },
      language: 'pt-BR',
    };
    const { queue, secret } = await createFixture({ ...unedited, webhook_secret: 'my-secret' });
    const page = await openConsole(browser, secret, `queues/${queue.id}`);
    const openAdvancedSettings = async () => {
      await clickButton(page, 'Settings');
      await page.getByText('More settings').click();
    };
    const saveSettings = async () => {
      await clickButton(page, 'Save');
      await page.getByRole('dialog').waitFor({ state: 'detached' });
      return expectSuccess(secret.get(queue.path));
    };

    await openAdvancedSettings();
    await waitForText(page, 'A secret is set.');
    for (const text of ['typo', '']) await page.getByLabel('Webhook secret').fill(text);
    await page.getByLabel('Time to confirm').fill('90');
    expect(await saveSettings()).toMatchObject({
      ...unedited,
      signs_events: true,
      confirmation_window: 90,
    });

    await openAdvancedSettings();
    await page.getByLabel('Remove the secret').check();
    expect(await saveSettings()).toMatchObject({ signs_events: false });
    await openAdvancedSettings();
    await waitForText(page, 'No secret is set');
  });

  test('Deliveries says whether a webhook is set, Delete counts the line, and a deleted queue says so', async () => {
    const { queue, secret } = await createFixture();
    await queue.addEntries(2);
    const page = await openConsole(browser, secret, `queues/${queue.id}/deliveries`);
    await waitForText(page, 'No webhook is set');
    await queue.updateSettings({
      webhook_url: 'https://127.0.0.1:1/hook',
      webhook_secret: 'my-secret',
    });
    await refetchUntilText(page, 'https://127.0.0.1:1/hook');
    await waitForText(page, 'Set: events are signed');

    await clickButton(page, 'Delete');
    await waitForText(page, '2 places in line');
    await clickButton(page, 'Cancel');
    await expectSuccess(secret.delete(queue.path));
    await refetchUntilText(page, 'This queue does not exist');
  });
});
