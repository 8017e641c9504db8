import { expect, test } from '@jest/globals';
import { findNextOpeningMs, isWithinHours, type OpeningHours } from './opening-hours.js';

const OVERNIGHT: OpeningHours = { sat: [['22:00', '24:00']], sun: [['00:00', '02:30']] };
const EARLY: OpeningHours = { sun: [['02:30', '04:00']] };
const SKIPPED: OpeningHours = { sun: [['02:10', '02:50']] };

// In Paris, 02:00 becomes 03:00 on Sunday 2030-03-31, and 03:00 becomes 02:00 on 2030-10-27.
test.each<[OpeningHours, string, string | null]>([
  [OVERNIGHT, '2030-01-05T21:59:59+01:00', '2030-01-05T22:00+01:00'],
  [OVERNIGHT, '2030-01-05T23:59:59.999+01:00', 'open'],
  [OVERNIGHT, '2030-01-06T00:00+01:00', 'open'],
  [OVERNIGHT, '2030-01-06T02:30+01:00', '2030-01-12T22:00+01:00'],
  [OVERNIGHT, '2030-03-31T01:59+01:00', 'open'],
  [OVERNIGHT, '2030-03-31T03:00+02:00', '2030-04-06T22:00+02:00'],
  [OVERNIGHT, '2030-10-27T02:45+02:00', '2030-10-27T02:00+01:00'],
  [OVERNIGHT, '2030-10-27T02:15+01:00', 'open'],
  [EARLY, '2030-03-30T12:00+01:00', '2030-03-31T03:00+02:00'],
  [EARLY, '2030-10-26T12:00+02:00', '2030-10-27T02:30+02:00'],
  [EARLY, '2030-10-27T02:00+01:00', '2030-10-27T02:30+01:00'],
  [SKIPPED, '2030-03-24T03:00+01:00', '2030-04-07T02:10+02:00'],
  [{}, '2030-01-01T12:00+01:00', null],
])('the hours %j at %s: %s', (opening_hours, time, expected) => {
  const schedule = { opening_hours, timezone: 'Europe/Paris' };
  const atMs = Date.parse(time);
  expect(isWithinHours(schedule, atMs)).toBe(expected === 'open');
  if (expected === 'open') return;
  expect(findNextOpeningMs(schedule, atMs)).toBe(expected && Date.parse(expected));
});
