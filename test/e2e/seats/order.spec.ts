import { expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import { createFleet, createSeatClient, getTicketStatuses } from '../../support/fleet.js';

const testApp = useTestApp();

test('order is priority, then arrival, so a position can move backwards', async () => {
  const fleet = await createFleet(testApp.admin, { workspace: { max_priority: 9 } });
  const holder = await fleet.mint();
  const [low, high] = [await fleet.join(), await fleet.join({ priority: 5 })];
  const [later, top] = [await fleet.join({ priority: 5 }), await fleet.join({ priority: 9 })];
  await fleet.endSession(holder);
  expect(await getTicketStatuses(fleet, top, high, later, low)).toEqual([
    'claimable 1',
    'waiting 2',
    'waiting 3',
    'waiting 4',
  ]);
});

test('a higher priority never takes a reservation away', async () => {
  const fleet = await createFleet(testApp.admin, { workspace: { max_priority: 9 } });
  const [holder, low] = [await fleet.mint(), await fleet.join()];
  await fleet.endSession(holder);
  const high = await fleet.join({ priority: 9 });
  expect(await getTicketStatuses(fleet, high, low)).toEqual(['waiting 1', 'claimable 2']);
  expect(await fleet.poll(low)).toMatchObject({ status: 'ready' });
});

test("workspaces share a fleet's queue, at their own or a browser session's priority", async () => {
  const fleet = await createFleet(testApp.admin, { pods: {} });
  const favoured = await fleet.addTenant({ priority: 3, max_priority: 7 });
  const browser = createSeatClient(await favoured.createBrowserSession({ priority: 7 }));
  const plain = await fleet.join();
  expect([await favoured.mint(), await browser.mint(), await fleet.getStatus(plain)]).toMatchObject(
    [{ position: 1 }, { position: 1 }, { position: 1 }],
  );
  await fleet.putPod('pod-a', { seats: 2 });
  expect(await fleet.getStatus(plain)).toMatchObject({ state: 'waiting' });
});

test('a waiting ticket that shares no pod with a ticket neither blocks it nor counts', async () => {
  const pods = { m: { seats: 1, personas: ['mei'] }, k: { seats: 1, personas: ['kai'] } };
  const fleet = await createFleet(testApp.admin, { pods });
  await fleet.mint({ persona: 'mei' });
  const [mei, none] = [await fleet.mint({ persona: 'mei' }), await fleet.join()];
  const holder = await fleet.mint({ persona: 'kai' });
  expect(holder).toMatchObject({ pod_host: 'k' });
  const kai = await fleet.mint({ persona: 'kai' });
  expect(kai).toMatchObject({ position: 1, eta_seconds: mei.eta_seconds });

  await fleet.endSession(holder);
  expect(await getTicketStatuses(fleet, mei.queue_ticket, none)).toEqual([
    'waiting 1',
    'waiting 1',
  ]);
  // With no persona in the re-POST, the ticket keeps its own.
  expect(await fleet.poll(kai.queue_ticket)).toMatchObject({ status: 'ready', pod_host: 'k' });
});

test('a position counts the tickets that share any pod, as pods come and go', async () => {
  const pods = { x: { seats: 1, personas: ['a', 'b'] }, y: { seats: 1, personas: ['b', 'c'] } };
  const fleet = await createFleet(testApp.admin, { pods, settings: { paused: true } });
  const tickets: string[] = [];
  for (const persona of ['a', 'c', 'b', undefined, 'a'])
    tickets.push(await fleet.join({ persona }));
  const getPositions = async () =>
    (await Promise.all(tickets.map(fleet.getStatus))).map(({ position }) => position);

  expect(await getPositions()).toEqual([1, 1, 3, 1, 3]);
  await fleet.putPod('any', { seats: 1 });
  expect(await getPositions()).toEqual([1, 2, 3, 4, 5]);
  await fleet.putPod('any', { draining: true });
  await fleet.putPod('x', { seats: 0 });
  expect(await getPositions()).toEqual([1, 1, 2, 1, 2]);
});

test('a persona that no pod serves waits with no estimate, until a pod comes', async () => {
  const fleet = await createFleet(testApp.admin, { pods: { k: { seats: 1, personas: ['kai'] } } });
  const ticket = await fleet.join({ persona: 'mei' });
  expect(await fleet.getStatus(ticket)).toMatchObject({ state: 'waiting', eta_seconds: null });
  await fleet.putPod('m', { seats: 1, personas: ['mei'] });
  expect(await fleet.poll(ticket)).toMatchObject({ pod_host: 'm' });
});

test('a persona is an opaque string, even if it matches an internal name', async () => {
  const personas = ['__proto__', 'plain', 'a b:{c}', '美 😀'];
  const fleet = await createFleet(testApp.admin, { pods: {} });
  const tickets = await Promise.all(personas.map((persona) => fleet.join({ persona })));
  expect(Object.keys((await fleet.getStats()).by_persona).sort()).toEqual([...personas].sort());
  await fleet.putPod('pod-a', { seats: 4, personas });
  expect(await fleet.getStats()).toMatchObject({ reserved: tickets.length, waiting: 0 });
});
