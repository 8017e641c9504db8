import { expect, test } from '@jest/globals';
import { RowCache } from './row-cache.js';

test('a stale row is served while its reload is pending, and replaced when it completes', async () => {
  let resolveReload!: (row: string) => void;
  const loads = [
    Promise.resolve('old'),
    new Promise<string>((resolve) => (resolveReload = resolve)),
  ];
  const cache = new RowCache(
    () => loads.shift()!,
    async () => undefined,
  );
  await cache.get('key');
  cache.markAllStale();
  expect(await cache.get('key')).toBe('old');

  resolveReload('new');
  await new Promise(setImmediate);
  expect(await cache.get('key')).toBe('new');
});
