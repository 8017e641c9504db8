import { expect, it } from '@jest/globals';
import { RefreshPolicy } from './refresh-policy.js';

const createCurveState = (overrides) => ({
  ageMs: 0,
  hasChanged: false,
  populationSize: 10,
  waitMs: 160_000,
  ...overrides,
});

function createPolicy() {
  const clock = { ms: 0 };
  const policy = new RefreshPolicy(() => clock.ms);
  const exhaustBudget = (state) => {
    while (policy.chooseRefresh(createCurveState(state)));
  };
  return { clock, policy, exhaustBudget };
}

it('caches a curve for one second, unless a small fleet has changed', () => {
  const { policy } = createPolicy();
  expect(policy.chooseRefresh(createCurveState({ ageMs: 999 }))).toBeUndefined();
  expect(
    policy.chooseRefresh(createCurveState({ ageMs: 999, hasChanged: true, populationSize: 500 })),
  ).toBeUndefined();
  expect(policy.chooseRefresh(createCurveState({ hasChanged: true }))).toBe('full');
  expect(policy.chooseRefresh(createCurveState({ ageMs: 1000 }))).toBe('full');
});

it('does not let one rapidly changing fleet delay the refresh of others', () => {
  const { policy, exhaustBudget } = createPolicy();
  exhaustBudget({ hasChanged: true });
  expect(policy.chooseRefresh(createCurveState({ ageMs: 1000 }))).toBe('full');
});

it('with the budget exhausted, caches a curve for a sixteenth of its wait, and at most 15 s', () => {
  const { policy, exhaustBudget } = createPolicy();
  exhaustBudget({ ageMs: 1000 });
  expect(policy.chooseRefresh(createCurveState({ ageMs: 9999 }))).toBeUndefined();
  expect(policy.chooseRefresh(createCurveState({ ageMs: 10_000 }))).toBe('quick');
  expect(policy.chooseRefresh(createCurveState({ ageMs: 1000, waitMs: 5000 }))).toBe('quick');
  expect(policy.chooseRefresh(createCurveState({ ageMs: 15_000, waitMs: 3_600_000 }))).toBe(
    'quick',
  );
});

it.each([
  { records: 0, perSecond: 40 },
  { records: 4500, perSecond: 4 },
])('allows $perSecond full refreshes per second of $records records', ({ records, perSecond }) => {
  const { clock, policy, exhaustBudget } = createPolicy();
  exhaustBudget({ ageMs: 1000 });
  let refreshCount = 0;
  for (; clock.ms < 10_000; clock.ms++) {
    if (!policy.chooseRefresh(createCurveState({ ageMs: 1000 }))) continue;
    policy.chargeRecords(records);
    refreshCount++;
  }
  expect(refreshCount / 10).toBeCloseTo(perSecond, 0);
});
