import { afterEach, expect, jest, test } from '@jest/globals';
import { createLruCache } from './lru-cache.js';

const DAY_MS = 86_400_000;

afterEach(() => void jest.useRealTimers());

test('an entry read daily is kept, and an unused entry is purged without a read', () => {
  jest.useFakeTimers();
  const cache = createLruCache<number>({ max: 10 });
  cache.set('used', 1).set('unused', 2);
  jest.advanceTimersByTime(DAY_MS);
  cache.get('used');
  jest.advanceTimersByTime(DAY_MS);
  expect([cache.size, cache.get('used')]).toEqual([1, 1]);
});
