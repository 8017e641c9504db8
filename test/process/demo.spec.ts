import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from '@jest/globals';

const runDemo = (...args) =>
  promisify(execFile)(process.execPath, ['--import', 'tsx', 'bench/demo/main.ts', ...args]);

it.concurrent(
  'the demo reports an outcome for every client, verifies its webhooks and scores the estimate',
  async () => {
    const { stdout, stderr } = await runDemo('--seconds', '5');
    const [clientCount, ...outcomeCounts] =
      /(\d+) came: (\d+) were seated, (\d+) cancelled, (\d+) vanished/
        .exec(stdout)
        .slice(1)
        .map(Number);
    expect(outcomeCounts.reduce((sum, count) => sum + count)).toBe(clientCount);
    expect(stdout).toMatch(/[1-9]\d* verified, 0 with a bad signature/);
    expect(stdout).toMatch(/Anteroom +\d+\.\d s\n +Vercel's formula +\d/);
    expect(stderr).toBe('');
  },
  90_000,
);

it.concurrent(
  "the demo's flood does not move its neighbour's positions",
  async () => {
    const { stdout, stderr } = await runDemo('--seconds', '5', '--flood');
    expect(Number(/Flood +(\d+) joined/.exec(stdout)[1])).toBeGreaterThan(300);
    expect(Number(/whose furthest position was (\d+)/.exec(stdout)[1])).toBeLessThan(20);
    expect(stderr).toBe('');
  },
  90_000,
);

it.concurrent('the demo names a lengths file that it cannot read, and starts nothing', async () => {
  await expect(runDemo('--lengths', 'no-such-file.txt')).rejects.toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('no-such-file.txt'),
  });
});
