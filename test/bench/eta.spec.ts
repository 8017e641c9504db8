import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { parseDurations } from '../../bench/eta/session-durations.js';

describe('a file of session durations', () => {
  it.each([
    ['plain lines', Buffer.from('12\n0.5\n300\n')],
    ['a byte-order mark and CRLF', Buffer.from('\ufeff12\r\n0.5\r\n\r\n300')],
    ['UTF-16', Buffer.from('\ufeff12\r\n0.5\r\n300\r\n', 'utf16le')],
    ['a spreadsheet column', Buffer.from('"seconds",\n"12",\n"0.5",\n"300",\n,\n')],
    ['comments and padding', Buffer.from('# from the log\n 12\t\n0.5 # a bounce\n3e2\n')],
  ])('reads the same with %s', (_, bytes) => {
    expect(parseDurations(bytes, 'f')).toEqual([12, 0.5, 300]);
  });

  it.each([
    ['12\n\nlong\n', 'f, line 3: expected one length in seconds, found "long"'],
    ['12\n-1\n', 'f, line 2'],
    ['12,5\n', 'f, line 1'],
    ['12\nInfinity\n', 'f, line 2'],
    ['', 'f has no length above 0'],
  ])('is rejected with the cause when it is %j', (text, message) => {
    expect(() => parseDurations(Buffer.from(text), 'f')).toThrow(message);
  });
});

describe('the error of the estimate', () => {
  let scores;
  beforeAll(async () => {
    const script = fileURLToPath(new URL('eta-trials.ts', import.meta.url));
    const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', script]);
    scores = JSON.parse(stdout);
  }, 120_000);

  it("is near the oracle's and far below the baselines' with high abandonment", () => {
    expect(scores['high abandonment'].errorRatio).toBeGreaterThan(3);
    expect(scores['high abandonment'].oracleRatio).toBeLessThan(1.25);
  });

  it.each(['capped workspace', 'unequal weights', '200 small workspaces', 'rate-limited launch'])(
    "is within 1.5x of the oracle's in the scenario '%s'",
    (name) => expect(scores[name].oracleRatio).toBeLessThan(1.5),
  );
});
