import { afterEach, expect, jest, test } from '@jest/globals';
import { CpuBudgetService } from './cpu-budget.service.js';

afterEach(() => void jest.restoreAllMocks());

test("a key's long backlog yields to the event loop and to another key", async () => {
  let nowMs = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => nowMs);
  const budget = new CpuBudgetService(undefined as never);
  const order: string[] = [];
  async function runStep(key: string) {
    await budget.acquire(key);
    nowMs += 1;
    order.push(key);
  }
  setImmediate(() => order.push('event loop'));
  await Promise.all([...Array(100).fill('busy'), 'quiet'].map(runStep));
  expect(order.slice(0, 4)).toEqual(['busy', 'quiet', 'event loop', 'busy']);
  expect(order).toHaveLength(102);
});
