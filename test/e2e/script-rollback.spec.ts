import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { Logger } from '@nestjs/common';
import * as fc from 'fast-check';
import { RedisService } from '../../src/infrastructure/redis/redis.service.js';
import { loadScript } from '../../src/infrastructure/redis/script.js';
import { getShard, SHARDS } from '../../src/infrastructure/redis/shards.js';
import { FleetRepository } from '../../src/modules/fleet-config/fleet.repository.js';
import { PollBatcherService } from '../../src/modules/seat-queue/store/poll-batcher.service.js';
import { parseTicketId } from '../../src/modules/seat-queue/tickets/ticket-keys.service.js';
import { createFleet } from '../support/fleet.js';
import { type RedisServer, startRedis } from '../support/redis.js';
import { createTempDirectory } from '../support/temp-resources.js';
import { TestApp } from '../support/test-app.js';

const logError = jest.spyOn(Logger.prototype, 'error').mockReturnValue();
let redis: RedisServer;
let testApp: TestApp;
beforeAll(async () => {
  redis = await startRedis();
  testApp = await new TestApp({
    env: { REDIS_URL: redis.url, REDIS_CLUSTER_URLS: undefined },
  }).start();
});
afterAll(() => testApp.remove().then(() => redis.remove()));

const PREFIX = `${SHARDS[0]}test:`;
const getKey = (name: string) => PREFIX + name;
const member = fc.constantFrom('a', 'b', 'c');
const number = fc.integer({ min: 0, max: 3 });
const expiryMs = fc.integer({ min: 600_000, max: 900_000 });
const stringKey = fc.constantFrom(getKey('string'), getKey('copy'));
const anyKey = fc.constantFrom(...['hash', 'zset', 'set', 'list', 'string'].map(getKey));

/** For each command that the undo log supports, its arguments. A string is a constant. */
const ARGUMENTS: Record<string, (string | number | fc.Arbitrary<unknown>)[]> = {
  HSET: [getKey('hash'), member, number, member, number],
  HSETNX: [getKey('hash'), member, number],
  HINCRBY: [getKey('hash'), member, number],
  HDEL: [getKey('hash'), member, member],
  SADD: [getKey('set'), member, member],
  SREM: [getKey('set'), member],
  ZADD: [getKey('zset'), fc.constantFrom('LT', 'CH', 'NX'), number, member, 0.1, member],
  ZINCRBY: [getKey('zset'), number, member],
  ZREM: [getKey('zset'), member, member],
  ZREMRANGEBYSCORE: [getKey('zset'), '-inf', number],
  ZREMRANGEBYRANK: [getKey('zset'), 0, number],
  LPUSH: [getKey('list'), member, member],
  RPUSH: [getKey('list'), member, member],
  LPOP: [getKey('list'), number],
  LTRIM: [getKey('list'), 0, number],
  SET: [stringKey, number, 'PX', expiryMs],
  INCRBY: [stringKey, number],
  GETDEL: [stringKey],
  PEXPIRE: [stringKey, expiryMs],
  SETBIT: [getKey('bits'), number, fc.constantFrom(0, 1)],
  XADD: [getKey('stream'), '*', member, member],
  DEL: [anyKey],
  UNLINK: [anyKey, anyKey],
  COPY: [getKey('string'), getKey('copy'), 'REPLACE'],
  RENAME: [getKey('copy'), getKey('string')],
};

const READ_COMMANDS: Record<string, string[]> = {
  string: ['GET'],
  hash: ['HGETALL'],
  set: ['SORT_RO', 'ALPHA'],
  list: ['LRANGE', '0', '-1'],
  zset: ['ZRANGE', '0', '-1', 'WITHSCORES'],
  stream: ['XRANGE', '-', '+'],
};

async function readKeys(pattern: string) {
  const contents: Record<string, unknown> = {};
  for (const key of await redis.client.keys(pattern)) {
    const [command, ...args] = READ_COMMANDS[await redis.client.type(key)];
    const value =
      command === 'HGETALL' ? redis.client.hgetall(key) : redis.client.call(command, key, ...args);
    contents[key] = [await value, await redis.client.pexpiretime(key)];
  }
  return contents;
}

async function createFleetsOnOneShard(settings: object) {
  const first = await createFleet(testApp.admin, { settings });
  for (;;) {
    const second = await createFleet(testApp.admin, { settings });
    if (getShard(second.id) === getShard(first.id)) return [first, second];
  }
}

test('a script that fails after any sequence of writes has no effect', async () => {
  const directory = createTempDirectory();
  const path = join(directory, 'fail.lua');
  writeFileSync(
    path,
    `for _, command in ipairs(input) do call(unpack(command)) end error('injected')`,
  );
  const script = loadScript(pathToFileURL(path));
  rmSync(directory, { recursive: true });
  const command = fc.oneof(
    ...Object.entries(ARGUMENTS).map(([name, args]) =>
      fc.tuple(...[name, ...args].map((arg) => (typeof arg === 'object' ? arg : fc.constant(arg)))),
    ),
  );
  const commands = fc.array(command, { minLength: 5, maxLength: 25 });
  await redis.client.setbit(getKey('bits'), 7, 1);
  await redis.client.xadd(getKey('stream'), '*', 'a', 'b');

  const property = fc.asyncProperty(commands, commands, async (setUp, failing) => {
    for (const [name, ...args] of setUp as string[][])
      await redis.client.call(name, args).catch(() => 0);
    const before = await readKeys(`${PREFIX}*`);
    const run = testApp.server.app.get(RedisService).runScript(script, SHARDS[0], failing);
    await expect(run).rejects.toThrow(/injected|no such key/);
    expect(await readKeys(`${PREFIX}*`)).toEqual(before);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(await redis.client.keys('*:undo:*')).toEqual([]);
});

test('the undo log supports every write command that a script uses', async () => {
  const writeCommands = (await redis.client.call('ACL', 'CAT', 'write')) as string[];
  const paths = globSync('src/**/*.lua').filter((path) => !path.endsWith('undo-log.lua'));
  const source = paths.map((path) => readFileSync(path, 'utf8')).join('\n');
  const usedCommands = writeCommands
    .map((name) => name.toUpperCase())
    .filter((name) => source.includes(`'${name}'`));
  // XDEL removes only stream entries that have been delivered or stored.
  expect(usedCommands.filter((name) => !(name in ARGUMENTS))).toEqual(['XDEL']);
});

test('a poll that fails in Lua fails no other poll of its batch', async () => {
  const fleets = await createFleetsOnOneShard({});
  const [broken, healthy] = fleets;
  for (const fleet of fleets) await fleet.mint();
  const tickets = [await broken.join(), await healthy.join()];
  await redis.client.set(`${getShard(broken.id)}${broken.id}:tickets`, 'wrong type');
  const { app } = testApp.server;
  const entities = await Promise.all(
    fleets.map(({ id }) => app.get(FleetRepository).findCached(id)),
  );
  const runScript = jest.spyOn(app.get(RedisService), 'runScript');

  // Not over HTTP, where nothing guarantees that two requests arrive together.
  const [failed, served] = await Promise.allSettled(
    fleets.map(({ id, workspace }, index) => {
      const poll = { fleet: id, revision: 0, workspace: workspace.id };
      const ticketKey = parseTicketId(tickets[index])!;
      return app.get(PollBatcherService).enqueuePoll(entities[index]!, poll, ticketKey);
    }),
  );
  expect(failed).toMatchObject({ reason: { message: expect.stringContaining('WRONGTYPE') } });
  expect(served).toMatchObject({ value: { result: { outcome: 'queued', position: 1 } } });
  const batchSizes = runScript.mock.calls.flatMap(
    ([, , input]) => (input as { polls?: [] }).polls?.length ?? [],
  );
  expect(batchSizes).toEqual([2, 1, 1]);
  runScript.mockRestore();
  await redis.client.del(`${getShard(broken.id)}${broken.id}:tickets`);
});

test('a timer that fails in Lua changes nothing, blocks no other timer, and is retried', async () => {
  const fleets = await createFleetsOnOneShard({ max_session_s: 60, idle_s: 600 });
  const [broken, healthy] = fleets;
  for (const fleet of fleets) await fleet.mint().then(() => fleet.join());
  // The handler reads this key after it has started to end the session.
  const claimsKey = `${getShard(broken.id)}${broken.id}:claims`;
  await redis.client.rename(claimsKey, getKey('claims'));
  await redis.client.set(claimsKey, 'wrong type');
  const before = await readKeys(`*${broken.id}*`);

  await testApp.advanceClock(61_000);
  expect(await healthy.getStats()).toMatchObject({ seated: 0, reserved: 1 });
  expect(await readKeys(`*${broken.id}*`)).toEqual(before);
  expect(logError).toHaveBeenCalledWith(expect.stringMatching(`${broken.id}.*WRONGTYPE`));

  await redis.client.rename(getKey('claims'), claimsKey);
  await testApp.advanceClock(10_000);
  expect(await broken.getStats()).toMatchObject({ seated: 0, reserved: 1 });
});
