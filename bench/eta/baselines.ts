import { bisectRight } from 'd3-array';

export const BASELINES = ['Vercel', 'Gradio', 'Cloudflare'] as const;

export type BaselineEstimates = Record<(typeof BASELINES)[number], number>;

interface QueueState {
  nowS: number;
  position: number;
  seats: number;
  /** The start time of the oldest active session. */
  oldestSessionStartS: number;
}

/** The formulas of other waiting rooms, fed with the same traffic as Anteroom's estimator. */
export class BaselineEstimator {
  private readonly admissionsS: number[] = [];
  private sessionCount = 0;
  private totalSessionS = 0;

  constructor(
    private readonly settings: {
      maxSessionS: number;
      typicalSessionS: number;
      admissionWindowS: number;
    },
  ) {}

  recordAdmission(nowS: number): void {
    this.admissionsS.push(nowS);
  }

  recordSessionEnd(durationS: number): void {
    this.sessionCount++;
    this.totalSessionS += durationS;
  }

  estimateWaitsS({ nowS, position, seats, oldestSessionStartS }: QueueState): BaselineEstimates {
    const { maxSessionS, typicalSessionS, admissionWindowS } = this.settings;
    const meanS = this.sessionCount ? this.totalSessionS / this.sessionCount : typicalSessionS;
    const recentAdmissionCount =
      this.admissionsS.length - bisectRight(this.admissionsS, nowS - admissionWindowS);
    return {
      Vercel: (position * maxSessionS) / seats,
      Gradio: (position * meanS) / seats + Math.max(0, meanS - (nowS - oldestSessionStartS)),
      Cloudflare: (position * Math.min(admissionWindowS, nowS)) / Math.max(1, recentAdmissionCount),
    };
  }
}
