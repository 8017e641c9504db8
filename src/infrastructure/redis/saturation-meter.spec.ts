import { expect, test } from '@jest/globals';
import { SaturationMeter } from './saturation-meter.js';

/** Repeats one cycle for a second: the loop runs, waits for a script, and then idles. */
function measure({
  activeMs = 0,
  scriptMs = 0.2,
  idleMs = 0,
  requestCount = 1,
  roundTripMs = 0.2,
}) {
  const times = { nowMs: 0, idleMs: 0 };
  const meter = new SaturationMeter({ now: () => times.nowMs, getIdleMs: () => times.idleMs });
  function wait(durationMs: number) {
    times.nowMs += durationMs;
    times.idleMs += durationMs;
  }
  function runScript(durationMs: number) {
    meter.recordScriptStart();
    wait(durationMs);
    meter.recordScriptEnd(durationMs);
  }

  runScript(roundTripMs);
  meter.closeWindow();
  for (let cycleIndex = 0; times.nowMs < 1000; cycleIndex++) {
    if (requestCount > 0 || cycleIndex % 50 === 0) meter.recordRequest();
    times.nowMs += activeMs;
    runScript(scriptMs);
    wait(idleMs);
  }
  return meter.closeWindow().resource;
}

test.each([
  ['a loop that never idles', { activeMs: 5 }, 'event_loop'],
  ['requests that always wait for Redis', { activeMs: 1, scriptMs: 5 }, 'redis'],
  ['a loop and a Redis that alternate', { activeMs: 4, scriptMs: 2 }, 'event_loop'],
  ['a half-idle node', { activeMs: 4, scriptMs: 2, idleMs: 6 }, undefined],
  ['a distant Redis', { activeMs: 1, scriptMs: 11, roundTripMs: 10 }, undefined],
  ['a mass expiry with few requests', { activeMs: 1, scriptMs: 5, requestCount: 0 }, undefined],
])('the saturated resource for %s', (_name, cycle, resource) => {
  expect(measure(cycle)).toBe(resource);
});
