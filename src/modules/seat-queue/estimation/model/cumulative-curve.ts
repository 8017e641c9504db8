import { bisectLeft } from 'd3-array';

/** A non-decreasing, piecewise linear count over time that starts at (0, 0). */
export class CumulativeCurve {
  private readonly timesMs = [0];
  private readonly counts = [0];

  get lastCount(): number {
    return this.counts.at(-1) ?? 0;
  }

  addPoint(timeMs: number, count: number): void {
    this.timesMs.push(timeMs);
    this.counts.push(Math.max(count, this.lastCount));
  }

  /** The time at which the curve reaches `count` > 0, or its last time if it does not. */
  getTimeMs(count: number): number {
    const { counts, timesMs } = this;
    if (count > this.lastCount) return timesMs.at(-1) ?? 0;
    const index = bisectLeft(counts, count);
    const [fromCount, fromMs] = [counts[index - 1] ?? 0, timesMs[index - 1] ?? 0];
    const fraction = (count - fromCount) / ((counts[index] ?? 0) - fromCount);
    return fromMs + fraction * ((timesMs[index] ?? 0) - fromMs);
  }
}
