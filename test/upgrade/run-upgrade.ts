import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { Api } from '../support/api.js';
import { withoutContractChecks } from '../support/contract.js';
import { createTestEnvironment } from '../support/environment.js';
import { startProcess } from '../support/process.js';
import { startReceiver } from '../support/receiver.js';
import { buildRelease } from '../support/released-build.js';
import type { UpgradeContext, UpgradeFixture } from './fixture.js';
import { readCredentialsFile } from './fixtures/seed-data.js';

/** Terminates the embedded Redis that outlives a killed server if the next start fails. */
async function stopOrphanedRedis(dataDirectory: string) {
  const redis = new Redis(join(dataDirectory, 'redis', 'redis.sock'), { retryStrategy: null });
  redis.on('error', () => undefined);
  // Rejects in both cases: there is no Redis, or it closes the connection without a reply.
  await redis.shutdown('NOSAVE').catch(() => undefined);
}

/**
 * Creates `fixtures` on the released build, stops it with `signal`, and starts the current build on
 * the same data. Disposing of `cleanup` stops the servers and removes the data.
 */
export async function runUpgrade(
  signal: NodeJS.Signals,
  fixtures: UpgradeFixture[],
  cleanup: AsyncDisposableStack,
) {
  const mainPath = await buildRelease();
  const env = await createTestEnvironment();
  // Both builds must return the same links, although each listens on its own port.
  env.PUBLIC_URL = 'http://localhost';
  // A failing delivery always has a retry pending, and it is due soon.
  env.WEBHOOK_RETRY_SCHEDULE_S = Array(20).fill(3).join();
  // On the embedded stores the released build generates both keys, and stores them in DATA_DIR.
  if (!env.DATABASE_URL) env.ADMIN_KEY = env.MASTER_KEY = undefined;

  const dataDirectory = env.DATA_DIR!;
  cleanup.defer(() => rmSync(dataDirectory, { recursive: true, force: true }));
  cleanup.defer(() => stopOrphanedRedis(dataDirectory));
  const receiver = cleanup.adopt(await startReceiver(), (started) => started.close());
  let server = await startProcess(env, { mainPath });
  cleanup.defer(async () => void (await server.stop()));

  const adminKey = env.ADMIN_KEY ?? readCredentialsFile(dataDirectory).admin_key;
  const admin = new Api(() => server.url, adminKey);
  const context: UpgradeContext = { admin, receiver, dataDirectory, stoppedMs: Infinity };
  const states = new Map<UpgradeFixture, unknown>();
  const createFixtures = (batch: UpgradeFixture[]) =>
    Promise.all(batch.map(async (fixture) => states.set(fixture, await fixture.create(context))));
  await withoutContractChecks(async () => {
    await createFixtures(fixtures.filter((fixture) => !fixture.startsTimers));
    await createFixtures(fixtures.filter((fixture) => fixture.startsTimers));
  });

  await server.stop(signal);
  context.stoppedMs = Date.now();
  server = await startProcess(env);
  return { context, states };
}
