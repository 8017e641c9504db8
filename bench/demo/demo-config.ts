import { type DurationDistribution, createLogNormalDistribution } from '../eta/distributions.js';

const REAL_MAX_SESSION_S = 1800;
/** Session durations are scaled to this mean. */
const MEAN_SESSION_S = 3;
const SEAT_COUNT = 24;
/** The arrival rate as a multiple of the seats' capacity. */
const LOAD = 2;
/** Beside a flood, the workspace needs less than its half of the seats. */
const LOAD_BESIDE_FLOOD = 0.25;

/** The workload and fleet settings of one demo run. Durations are already divided by `speedUp`. */
export interface DemoConfig {
  speedUp: number;
  seats: number;
  sessionDurations: DurationDistribution;
  abandonTimeouts: DurationDistribution;
  arrivalsPerS: number;
  subscriberShare: number;
  /** The fraction of abandoning pollers that stop polling without cancelling their ticket. */
  skipCancelShare: number;
  settings: Record<'max_session_s' | 'typical_session_s', number> & Record<string, number>;
}

export function createDemoConfig(
  realDurations: DurationDistribution,
  hasFlood: boolean,
): DemoConfig {
  const speedUp =
    realDurations.map((seconds) => Math.min(seconds, REAL_MAX_SESSION_S)).meanS / MEAN_SESSION_S;
  return {
    speedUp,
    seats: SEAT_COUNT,
    sessionDurations: realDurations.map((seconds) => seconds / speedUp),
    abandonTimeouts: createLogNormalDistribution(10, 0.8),
    arrivalsPerS: ((hasFlood ? LOAD_BESIDE_FLOOD : LOAD) * SEAT_COUNT) / MEAN_SESSION_S,
    subscriberShare: 0.25,
    skipCancelShare: 0.3,
    settings: {
      max_session_s: Math.min(REAL_MAX_SESSION_S, Math.ceil(REAL_MAX_SESSION_S / speedUp)),
      // Deliberately inaccurate, so that the estimator must correct it from traffic.
      typical_session_s: 2 * MEAN_SESSION_S,
      retry_after_s: 1,
      idle_s: 2,
      claim_window_s: 2,
      position_throttle_s: 3,
    },
  };
}
