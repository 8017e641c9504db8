import { afterEach, expect, jest, test } from '@jest/globals';
import { MetricsRegistry } from '../metrics/metrics.registry.js';
import { SaturationMonitorService } from './saturation-monitor.service.js';

afterEach(() => void jest.restoreAllMocks());

test('background work pauses only for a few seconds after a saturated window', async () => {
  let nowMs = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => nowMs);
  const meter = { closeWindow: () => ({ resource: 'redis', durationMs: 1000 }) };
  const monitor = new SaturationMonitorService(meter, {}, {}, new MetricsRegistry());
  /** A batch that does not pause completes in microtasks, and a timer cannot fire among those. */
  async function hasPaused() {
    let isComplete = false;
    const batch = monitor.runBackgroundBatch(async () => (nowMs += 10));
    void batch.then(() => (isComplete = true));
    for (let index = 0; index < 20; index++) await Promise.resolve();
    const wasComplete = isComplete;
    await batch;
    return !wasComplete;
  }

  expect(await hasPaused()).toBe(false);
  monitor.evaluateWindow();
  expect(await hasPaused()).toBe(true);
  nowMs += 3000;
  expect(await hasPaused()).toBe(false);
});
