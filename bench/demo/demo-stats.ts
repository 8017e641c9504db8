import { BaselineEstimator } from '../eta/baselines.js';
import type { Outcome } from '../eta/scores.js';
import type { DemoConfig } from './demo-config.js';

/** The window over which Cloudflare's formula counts admissions: a few mean session durations. */
const ADMISSION_WINDOW_S = 10;

export interface SimulatedClient {
  usesWebhook: boolean;
  arrivedS: number;
  admittedS?: number;
  estimatedS?: Outcome['estimatedS'];
}

/** The demo's statistics, derived only from HTTP responses. */
export class DemoStats {
  readonly waiting = new Set<SimulatedClient>();
  readonly seated = new Set<SimulatedClient>();
  readonly outcomes: Outcome[] = [];
  readonly counts = { arrived: 0, seated: 0, cancelled: 0, timedOut: 0 };
  /** The position and ETA returned by the most recent join. */
  latestJoin?: { position: number; etaS: number };
  maxPosition = 0;
  private readonly baselines: BaselineEstimator;
  private readonly startMs = performance.now();

  constructor(private readonly config: DemoConfig) {
    const { max_session_s: maxSessionS, typical_session_s: typicalSessionS } = config.settings;
    this.baselines = new BaselineEstimator({
      maxSessionS,
      typicalSessionS,
      admissionWindowS: ADMISSION_WINDOW_S,
    });
  }

  get nowS(): number {
    return (performance.now() - this.startMs) / 1000;
  }

  recordArrival(usesWebhook: boolean): SimulatedClient {
    this.counts.arrived++;
    return { usesWebhook, arrivedS: this.nowS };
  }

  recordJoin(client: SimulatedClient, position: number, etaS: number): void {
    const { nowS, config } = this;
    const [oldestSession] = this.seated;
    const queueState = {
      nowS,
      position,
      seats: config.seats,
      oldestSessionStartS: oldestSession?.admittedS ?? nowS,
    };
    client.estimatedS = { Anteroom: etaS, ...this.baselines.estimateWaitsS(queueState) };
    this.waiting.add(client);
    this.latestJoin = { position, etaS };
    this.maxPosition = Math.max(this.maxPosition, position);
  }

  recordAbandonment(client: SimulatedClient, outcome: 'cancelled' | 'timedOut'): void {
    this.waiting.delete(client);
    this.counts[outcome]++;
  }

  recordAdmission(client: SimulatedClient): void {
    const { estimatedS, arrivedS } = client;
    client.admittedS = this.nowS;
    this.waiting.delete(client);
    this.seated.add(client);
    this.counts.seated++;
    this.baselines.recordAdmission(client.admittedS);
    if (estimatedS) this.outcomes.push({ estimatedS, waitedS: client.admittedS - arrivedS });
  }

  recordSessionEnd(client: SimulatedClient): void {
    this.seated.delete(client);
    this.baselines.recordSessionEnd(this.nowS - (client.admittedS ?? 0));
  }
}
