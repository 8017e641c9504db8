import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import { type Json, expectSuccess } from '../../support/api.js';
import { type Receiver, startReceiver } from '../../support/receiver.js';
import { createTenant } from '../../support/tenants.js';
import { waitUntil } from '../../support/wait-until.js';
import { createQueue, getTokenPath } from '../../support/walk-in.js';

// New York's clocks go forward on Sunday 10 March 2030, so that day ends at 04:00 UTC, not 05:00.
const timezone = 'America/New_York';
const testApp = useTestApp({ clock: Date.parse('2030-03-10T01:00:00-05:00') });
let receiver: Receiver;
beforeAll(async () => void (receiver = await startReceiver()));
afterAll(() => receiver.close());

const formatLocalTime = (time: string) =>
  new Date(time).toLocaleTimeString('en-GB', { timeZone: timezone, timeStyle: 'short' });

/** The text message that the clinic's receiver would send. */
function formatMessage(event: Json) {
  const text = {
    position_changed: () => `place ${event.position}`,
    confirmation_required: () => `confirm by ${formatLocalTime(event.confirm_by)}`,
    expired: () => `expired: ${event.reason}`,
    dequeued: () => `number ${event.number} to ${event.counter}`,
  }[event.event as 'dequeued']();
  return `${formatLocalTime(event.occurred_at)} ${text}`;
}

test("a clinic's day sends each patient the right messages", async () => {
  const tenant = await createTenant(testApp.admin);
  const hook = receiver.createEndpoint();
  const queue = await createQueue(tenant.secret, {
    webhook_url: hook.url,
    timezone,
    confirmation_window: 300,
    typical_service_s: 600,
    position_events_within: 3,
    include_links: true,
  });
  const [kiosk, staff] = [await tenant.issueKey('device'), await tenant.issueKey('staff')];
  const patients: Record<string, Json> = {};

  const advanceTo = (time: string, day = 10) =>
    testApp.advanceClock(Date.parse(`2030-03-${day}T${time}:00-04:00`) - testApp.nowMs);
  async function joinPatients(...names: string[]) {
    for (const name of names) {
      patients[name] = await expectSuccess(
        kiosk.post(`${queue.path}/entries`, { metadata: { name } }),
      );
    }
  }
  const confirm = (name: string) =>
    expectSuccess(testApp.anonymous.post(`${getTokenPath(patients[name])}/confirm`));
  const dequeueAtDesk = (desk: number) =>
    expectSuccess(staff.post(`${queue.path}/dequeue`, { counter: `desk ${desk}` }));

  // One patient comes in the night, before the clocks change, and is seen at once.
  await joinPatients('Nox');
  await dequeueAtDesk(1);

  await advanceTo('11:00');
  await joinPatients('Ada', 'Ben', 'Cy', 'Dee', 'Eli', 'Fay');
  await confirm('Ada');
  await advanceTo('11:06');
  await dequeueAtDesk(1);
  await advanceTo('11:10');
  await dequeueAtDesk(2);
  // Cy has gone home, and does not confirm.
  await advanceTo('11:18');
  await dequeueAtDesk(3);
  // Desk 3 was not ready after all.
  await expectSuccess(
    staff.post(`${queue.getEntryPath(patients['Dee'])}/requeue`, { to: 'front' }),
  );
  await confirm('Dee');
  await confirm('Eli');

  await advanceTo('11:20');
  await queue.updateSettings({ open: false });
  await advanceTo('12:20');
  await queue.updateSettings({ open: true });
  await advanceTo('12:24');
  await dequeueAtDesk(3);
  await advanceTo('12:30');
  await dequeueAtDesk(1);

  // The server is down from 12:33 to 12:43, across the end of Fay's window.
  await advanceTo('12:33');
  await waitUntil(async () => {
    const { data } = await expectSuccess(
      tenant.secret.get(`${queue.path}/deliveries?status=succeeded`),
    );
    return data.length === 29;
  });
  await testApp.restart(600_000);
  await advanceTo('12:46');
  await dequeueAtDesk(2);

  await advanceTo('23:58');
  await joinPatients('Gus');
  await advanceTo('00:00', 11);
  await joinPatients('Hal');
  await advanceTo('00:01', 11);
  await expectSuccess(testApp.anonymous.delete(getTokenPath(patients['Gus'])));
  await advanceTo('00:02', 11);
  await dequeueAtDesk(1);

  const expected = {
    Nox: ['01:00 confirm by 01:05', '01:00 number 1 to desk 1'],
    Ada: ['11:00 confirm by 11:05', '11:06 number 2 to desk 1'],
    Ben: ['11:06 place 1', '11:06 confirm by 11:11', '11:10 number 3 to desk 2'],
    Cy: [
      '11:06 place 2',
      '11:10 place 1',
      '11:10 confirm by 11:15',
      '11:15 expired: confirmation_timeout',
    ],
    Dee: [
      '11:06 place 3',
      '11:10 place 2',
      '11:15 place 1',
      '11:15 confirm by 11:20',
      '11:18 number 5 to desk 3',
      '11:18 confirm by 11:23',
      '12:24 number 5 to desk 3',
    ],
    Eli: [
      '11:10 place 3',
      '11:15 place 2',
      '11:18 place 1',
      '11:18 confirm by 11:23',
      '12:24 place 1',
      '12:30 number 6 to desk 1',
    ],
    Fay: [
      '11:15 place 3',
      '11:18 place 2',
      '12:24 place 2',
      '12:30 place 1',
      '12:30 confirm by 12:35',
      '12:43 confirm by 12:48',
      '12:46 number 7 to desk 2',
    ],
    Gus: ['23:58 confirm by 00:03'],
    Hal: ['00:01 place 1', '00:01 confirm by 00:06', '00:02 number 1 to desk 1'],
  };
  await hook.waitFor(Object.values(expected).flat().length);
  const sent: Record<string, string[]> = {};
  for (const { body } of hook.received) (sent[body.metadata.name] ??= []).push(formatMessage(body));
  expect(sent).toEqual(expected);
  expect(patients['Gus'].number).toBe(8);
});
