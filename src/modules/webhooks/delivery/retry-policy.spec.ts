import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { isRetryWindowExpired, getRetryDelayMs } from './retry-policy.js';

const policy = { scheduleS: [10, 100] };
const getDelayAfter = (attemptsMade: number, retryAfter?: string) =>
  getRetryDelayMs(policy, { attemptsMade, ageMs: 0, retryAfter });

test('retry delays follow the schedule with up to 20% jitter, and end with it', () => {
  const delays = Array.from({ length: 200 }, () => getDelayAfter(2)!);
  expect(Math.min(...delays)).toBeGreaterThanOrEqual(100_000);
  expect(Math.max(...delays)).toBeLessThanOrEqual(120_000);
  expect(new Set(delays).size).toBeGreaterThan(1);
  expect(getDelayAfter(3)).toBeUndefined();
});

test('Retry-After, in seconds or as a date, extends a delay to at most a day', () => {
  expect(getDelayAfter(1, '60')).toBe(60_000);
  expect(getDelayAfter(1, new Date(Date.now() + 3_600_000).toUTCString())).toBeGreaterThan(
    3_500_000,
  );
  expect(getDelayAfter(1, '9'.repeat(400))).toBe(86_400_000);
});

test.each(['0', '-5', 'soon', ''])(
  'a Retry-After of "%s" does not change the delay',
  (retryAfter) => {
    expect(getDelayAfter(1, retryAfter)).toBeGreaterThanOrEqual(10_000);
    expect(getDelayAfter(1, retryAfter)).toBeLessThanOrEqual(12_000);
  },
);

test('no retry is scheduled past maxAgeS, or sent over a minute past it', () => {
  const shortPolicy = { ...policy, disableJitter: true, maxAgeS: 30 };
  expect(getRetryDelayMs(shortPolicy, { attemptsMade: 1, ageMs: 20_000 })).toBe(10_000);
  expect(getRetryDelayMs(shortPolicy, { attemptsMade: 1, ageMs: 20_001 })).toBeUndefined();
  expect([31_000, 91_000].map((ageMs) => isRetryWindowExpired(shortPolicy, ageMs))).toEqual([
    false,
    true,
  ]);
});

test.each([
  'Sat, 09 Jan 2027 08:49:37 GMT',
  'Saturday, 09-Jan-27 08:49:37 GMT',
  'Sat Jan  9 08:49:37 2027',
])('the Retry-After date "%s" is read as GMT in any time zone', (retryAfter) => {
  const script = `
      import { getRetryDelayMs } from '${new URL('retry-policy.ts', import.meta.url).href}';
      Date.now = () => Date.UTC(2027, 0, 9, 8, 48, 37);
      console.log(getRetryDelayMs({ scheduleS: [1] }, { attemptsMade: 1, ageMs: 0, retryAfter: '${retryAfter}' }));`;
  const options = { env: { TZ: 'America/New_York' }, encoding: 'utf8' } as const;
  expect(
    Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], options)),
  ).toBe(60_000);
});
