import { Logger } from '@nestjs/common';
import { expect, test } from '@jest/globals';
import { SHARDS } from './shards.js';
import { TimeoutGraceService } from './timeout-grace.service.js';

const [shard, otherShard] = SHARDS;
Logger.overrideLogger(false);

test('the degraded flag is set on one shard only, until it is cleared', () => {
  const grace = new TimeoutGraceService();
  grace.markDegraded(shard);
  expect([otherShard, shard].map((candidate) => grace.getFlag(candidate))).toEqual([
    undefined,
    'degraded',
  ]);
  grace.clearDegraded(shard);
  expect(grace.getFlag(shard)).toBeUndefined();
});

test('a node that keeps failing loses its grace after 300 s, and regains it after 60 s without failure', () => {
  const grace = new TimeoutGraceService();
  function isDegradedAfterFailureAt(timeS: number) {
    grace.clearDegraded(shard);
    grace.markDegraded(shard, timeS * 1000);
    return grace.getFlag(shard) === 'degraded';
  }
  const failureTimesS = Array.from({ length: 60 }, (_, index) => index * 10);
  expect(failureTimesS.filter(isDegradedAfterFailureAt)).toEqual(
    failureTimesS.filter((timeS) => timeS <= 300),
  );
  expect(isDegradedAfterFailureAt(590 + 61)).toBe(true);
});
