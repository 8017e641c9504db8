import { expect, test } from '@jest/globals';
import { useTestApp } from '../support/test-app.js';
import { getErrorSummary } from '../support/api.js';
import { createFleet } from '../support/fleet.js';

const testApp = useTestApp();

test('the health routes need no key, and the metrics need the operator’s', async () => {
  for (const path of ['/healthz', '/readyz']) {
    expect(await testApp.anonymous.get(path)).toMatchObject({
      status: 200,
      body: { status: 'ok' },
    });
  }
  expect(await getErrorSummary(testApp.anonymous.get('/metrics'))).toBe('401 unauthorized');
});

test('the metrics show each fleet’s seats and queue, and how long people waited', async () => {
  const fleet = await createFleet(testApp.admin);
  const holder = await fleet.mint();
  const [ticket] = [await fleet.join(), await fleet.join(), await fleet.join()];
  await testApp.advanceClock(7000);
  await fleet.endSession(holder);
  await fleet.poll(ticket);

  const lines = (await testApp.admin.get('/metrics')).text.split('\n');
  expect(lines).toEqual(
    expect.arrayContaining([
      `anteroom_fleet_seats{fleet="${fleet.id}"} 1`,
      `anteroom_fleet_seated{fleet="${fleet.id}"} 1`,
      `anteroom_fleet_waiting{fleet="${fleet.id}"} 2`,
      `anteroom_fleet_oldest_wait_seconds{fleet="${fleet.id}"} 7`,
      'anteroom_wait_seconds_count 1',
      'anteroom_wait_seconds_sum 7',
    ]),
  );
});
