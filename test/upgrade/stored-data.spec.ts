// Opens the released build's data with the current build: on the embedded stores, or on PostgreSQL
// with `npm test -- --postgres`. To cover another stored format, add a fixture to FIXTURES.
import { afterAll, beforeAll, describe, test } from '@jest/globals';
import { RELEASED_COMMIT } from '../support/released-build.js';
import { describeWithRelease } from './describe-with-release.js';
import { credentialsFixture } from './fixtures/credentials.js';
import { deadlinesFixture } from './fixtures/deadlines.js';
import { seedDataFixture } from './fixtures/seed-data.js';
import { sessionsFixture } from './fixtures/sessions.js';
import { ticketsFixture } from './fixtures/tickets.js';
import { walkInFixture } from './fixtures/walk-in.js';
import { notifyRetryFixture, webhooksFixture } from './fixtures/webhooks.js';
import { runUpgrade } from './run-upgrade.js';

const FIXTURES = [
  // A server with DATABASE_URL requires ADMIN_KEY, and so creates no seed data.
  ...(process.env.TEST_POSTGRES_URL ? [] : [seedDataFixture]),
  credentialsFixture,
  ticketsFixture,
  sessionsFixture,
  walkInFixture,
  webhooksFixture,
  notifyRetryFixture,
  deadlinesFixture,
];
const SIGNALS = ['SIGTERM', 'SIGKILL'] as const;

describeWithRelease(`data stored by ${RELEASED_COMMIT}`, () => {
  const cleanup = new AsyncDisposableStack();
  const upgrades = new Map<string, Awaited<ReturnType<typeof runUpgrade>>>();

  // Both upgrades precede the checks, so that their timers and retries run at the same time.
  beforeAll(async () => {
    for (const signal of SIGNALS) upgrades.set(signal, await runUpgrade(signal, FIXTURES, cleanup));
  }, 180_000);
  afterAll(() => cleanup.disposeAsync());

  describe.each(SIGNALS)('after %s', (signal) => {
    describe.each(FIXTURES)('$name', (fixture) => {
      test.each(Object.entries(fixture.checks))('%s', (_name, check) => {
        const { context, states } = upgrades.get(signal)!;
        return check(states.get(fixture), context);
      });
    });
  });
});
