import type { FleetSettings } from '../../fleet-config/fleet.entity.js';

type IntervalSettings = Pick<FleetSettings, 'retry_after_s' | 'max_retry_after_s'>;

/** What a response tells the client. An interval that is computed from it reveals nothing more. */
interface ReportedWait {
  position: number;
  etaSeconds: number | null;
}

/** A ticket with a shorter estimate polls every `retry_after_s`, so that it claims promptly. */
const MIN_LONG_WAIT_S = 30;
const POLLS_PER_WAIT = 10;
/** Without an estimate, the interval grows by one second for this many positions. */
const POSITIONS_PER_INTERVAL_S = 100;
/** Jitter only shortens an interval, so that `max_retry_after_s` holds. */
const MAX_JITTER_RATIO = 0.1;

/** The poll interval of a ticket in a long queue, before jitter. */
export function computeIntervalS(
  { position, etaSeconds }: ReportedWait,
  settings: IntervalSettings,
): number {
  if (etaSeconds !== null && etaSeconds < MIN_LONG_WAIT_S) return settings.retry_after_s;
  const intervalS =
    etaSeconds === null ? position / POSITIONS_PER_INTERVAL_S : etaSeconds / POLLS_PER_WAIT;
  return Math.max(settings.retry_after_s, Math.min(intervalS, settings.max_retry_after_s));
}

/**
 * Shortens `intervalS` by a ratio that is constant for each ticket: tickets that joined together
 * drift apart, and a status stream sends no event for jitter alone.
 */
export function applyJitter(intervalS: number, ticketKey: string): number {
  let hash = 0;
  for (let index = 0; index < ticketKey.length; index++) {
    hash = (hash * 31 + ticketKey.charCodeAt(index)) & 0xffff;
  }
  return Math.round(intervalS * (1 - (MAX_JITTER_RATIO * hash) / 0xffff));
}
