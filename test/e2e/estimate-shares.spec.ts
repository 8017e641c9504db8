import { expect, it } from '@jest/globals';
import { expectSuccess } from '../support/api.js';
import { createFleet, enqueueTickets, runConcurrently } from '../support/fleet.js';
import { useTestApp } from '../support/test-app.js';

const testApp = useTestApp();

const SESSION_S = 100;

const createSharedFleet = (seats, workspace = {}, pods = { 'pod-a': { seats } }) =>
  createFleet(testApp.admin, {
    settings: { idle_s: 86_400, typical_session_s: SESSION_S },
    pods,
    workspace,
  });
const takeSeats = (tenant, count, body = {}) => runConcurrently(count, () => tenant.mint(body));
const enqueueLast = async (tenant, count, body = {}) =>
  (await enqueueTickets(tenant, count, body)).at(-1);
const setLimits = (tenant, limits) =>
  expectSuccess(testApp.admin.patch(`/api/v1/admin/workspaces/${tenant.workspace.id}`, limits));

/** Lets the cached curve expire first. */
async function getEta(tenant, ticket) {
  await testApp.advanceClock(1000);
  return (await tenant.getStatus(ticket)).eta_seconds;
}

function expectCloseTo(actual, expected, tolerance = 0.15) {
  expect(actual).toBeGreaterThanOrEqual(expected * (1 - tolerance));
  expect(actual).toBeLessThanOrEqual(expected * (1 + tolerance));
}

it('counts only the seats that max_seats allows, and is null at 0', async () => {
  const fleet = await createSharedFleet(50, { max_seats: 2 });
  await takeSeats(fleet, 2);
  const last = await enqueueLast(fleet, 20);
  expectCloseTo(await getEta(fleet, last), (20 * SESSION_S) / 2);
  await setLimits(fleet, { max_seats: 1 });
  expectCloseTo(await getEta(fleet, last), 20 * SESSION_S);
  await setLimits(fleet, { max_seats: 0 });
  expect((await fleet.getStatus(last)).eta_seconds).toBeNull();
  expect(await fleet.mint()).toMatchObject({ status: 'queued', eta_seconds: null });
});

it("gives a flood's neighbour one of the next seats", async () => {
  const fleet = await createSharedFleet(4);
  await takeSeats(fleet, 4);
  const last = await enqueueLast(fleet, 300);
  const neighbour = await fleet.addTenant();
  const { position, eta_seconds } = await neighbour.mint();
  expect(position).toBe(1);
  expect(eta_seconds).toBeGreaterThan(10);
  expect(eta_seconds).toBeLessThan(SESSION_S);
  // A quarter of the flood is expected to abandon.
  expectCloseTo(await getEta(fleet, last), (225 * SESSION_S) / 4);
});

it('divides the seats by weight, and follows a new guarantee', async () => {
  const heavy = await createSharedFleet(8, { weight: 3 });
  const light = await heavy.addTenant();
  await takeSeats(heavy, 6);
  await takeSeats(light, 2);
  const heavyTicket = await enqueueLast(heavy, 60);
  const lightTicket = await enqueueLast(light, 20);
  await enqueueLast(heavy, 60);
  await enqueueLast(light, 60);
  expectCloseTo(await getEta(heavy, heavyTicket), 10 * SESSION_S);
  expectCloseTo(await getEta(light, lightTicket), 10 * SESSION_S);
  await setLimits(light, { guaranteed_seats: 4 });
  expectCloseTo(await getEta(heavy, heavyTicket), 15 * SESSION_S);
  expectCloseTo(await getEta(light, lightTicket), 5.5 * SESSION_S, 0.17);
});

it("waits for another workspace's higher priorities", async () => {
  const fleet = await createSharedFleet(2, { priority: 5 });
  await takeSeats(fleet, 2);
  await enqueueLast(fleet, 20);
  const neighbour = await fleet.addTenant();
  expectCloseTo((await neighbour.mint()).eta_seconds, (21 * SESSION_S) / 2);
});

it("uses each workspace's own session lengths", async () => {
  const short = await createSharedFleet(10, { max_seats: 1 });
  const long = await short.addTenant({ max_seats: 1 });
  for (let round = 0; round < 12; round++) {
    const [shortSession, longSession] = [await short.mint(), await long.mint()];
    await testApp.advanceClock(20_000);
    await short.endSession(shortSession);
    await testApp.advanceClock(80_000);
    await long.endSession(longSession);
  }
  await Promise.all([short.mint(), long.mint()]);
  const [shortTicket, longTicket] = [await enqueueLast(short, 20), await enqueueLast(long, 20)];
  expectCloseTo(await getEta(short, shortTicket), 20 * 20);
  expectCloseTo(await getEta(long, longTicket), 20 * 100);
});

it('ignores a workspace that waits for other pods', async () => {
  const pods = { a: { seats: 2, personas: ['mei'] }, b: { seats: 2, personas: ['kai'] } };
  const fleet = await createSharedFleet(0, {}, pods);
  const neighbour = await fleet.addTenant();
  await takeSeats(fleet, 2, { persona: 'mei' });
  await takeSeats(neighbour, 40, { persona: 'kai' });
  const last = await enqueueLast(fleet, 20, { persona: 'mei' });
  expectCloseTo(await getEta(fleet, last), (20 * SESSION_S) / 2);
});

it('orders the first tickets of more workspaces than the snapshot samples', async () => {
  const fleet = await createSharedFleet(2);
  await takeSeats(fleet, 2);
  const tenants = await runConcurrently(40, () => fleet.addTenant());
  const tickets = [];
  for (const tenant of tenants) tickets.push(await tenant.join());
  for (const index of [9, 24, 39]) {
    expectCloseTo(await getEta(tenants[index], tickets[index]), ((index + 1) * SESSION_S) / 2);
  }
});
