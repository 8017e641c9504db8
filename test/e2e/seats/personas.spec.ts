import { expect, test } from '@jest/globals';
import {
  createFleet,
  getTicketStatuses,
  runConcurrently,
  SESSIONS_PATH,
} from '../../support/fleet.js';
import { useTestApp } from '../../support/test-app.js';

const testApp = useTestApp({ clock: Date.now() });

test.each([
  ['mei', 'Mei'],
  ['ÉMILE', 'émile'],
  ['e\u0301mile', 'émile'],
])('persona %j is rejected when the pods list only %j', async (persona, listed) => {
  const fleet = await createFleet(testApp.admin, {
    pods: { 'pod-a': { seats: 1, personas: [listed] } },
  });
  const { status, body } = await fleet.secret.post(SESSIONS_PATH, { persona });
  expect([status, body.error.code]).toEqual([404, 'persona_not_found']);
  expect(body.error.message).toContain(`A pod lists "${listed}"`);
  expect(await fleet.mint({ persona: 'kai' })).toMatchObject({ state: 'waiting' });
  expect(await fleet.getStats()).toMatchObject({ waiting: 1 });
});

test("two spellings that are both in a workspace's personas are different personas", async () => {
  const pods = { 'pod-a': { seats: 1, personas: ['Mei'] } };
  const fleet = await createFleet(testApp.admin, { pods, workspace: { personas: ['Mei', 'mei'] } });
  expect(await fleet.mint({ persona: 'mei' })).toMatchObject({ state: 'waiting' });
  expect((await fleet.secret.post(SESSIONS_PATH, { persona: 'MEI' })).body.error.message).toContain(
    '"Mei"',
  );
});

test('positions are right before and after tickets move between persona groups', async () => {
  const personas = [...'abcdefgh'];
  const pods = {
    left: { seats: 1, personas: personas.slice(0, 4) },
    right: { seats: 1, personas: personas.slice(4) },
  };
  const fleet = await createFleet(testApp.admin, { pods, settings: { paused: true } });
  const tickets: string[] = [];
  for (const persona of personas) tickets.push(await fleet.join({ persona }));
  async function expectPositions(positions: number[]) {
    const expected = positions.map((position) => `waiting ${position}`);
    expect(await getTicketStatuses(fleet, ...tickets)).toEqual(expected);
    await testApp.advanceClock(0);
    expect(await getTicketStatuses(fleet, ...tickets)).toEqual(expected);
  }

  await expectPositions([1, 2, 3, 4, 1, 2, 3, 4]);
  await fleet.putPod('bridge', { seats: 1, personas: personas.slice(1, 7) });
  await expectPositions([1, 2, 3, 4, 4, 5, 6, 4]);
  await fleet.removePod('bridge');
  await expectPositions([1, 2, 3, 4, 1, 2, 3, 4]);
});

test('a pod reports more sessions than one script handles', async () => {
  const fleet = await createFleet(testApp.admin, {
    pods: { 'pod-a': { seats: 500 } },
    settings: { session_idle_s: 2 },
  });
  const sessions = (await runConcurrently(500, () => fleet.mint()))
    .map((reply) => reply.session_id)
    .slice(50);
  for (let second = 0; second < 3; second++) {
    const pod = await fleet.putPod('pod-a', { sessions });
    expect(pod.sessions.toSorted()).toEqual(sessions.toSorted());
    await testApp.advanceClock(1000);
  }
  expect(await fleet.getStats()).toMatchObject({ seated: 450 });
});
