// The model of `opens_at` and `admissions_per_minute`. The bucket's level is in 1/60,000 of a token.
import assert from 'node:assert/strict';

const TOKEN = 60_000;
/** A token that is taken this soon after it was due counts as taken on time. */
const TOLERANCE_MS = 250;

export class ScheduleModel {
  opensAtMs = 0;
  admissionsPerMinute: number | null = null;
  private lastGrant: { atMs: number; level: number } | undefined;

  countAllowedSeats(nowMs: number) {
    return nowMs < this.opensAtMs ? 0 : Math.floor(this.getLevel(nowMs) / TOKEN);
  }

  /** When a seat may next be given. Infinity if one may be given at `nowMs`. */
  getNextAdmissionMs(nowMs: number) {
    if (nowMs < this.opensAtMs) return this.opensAtMs;
    const shortfall = TOKEN - this.getLevel(nowMs);
    return shortfall > 0 ? nowMs + Math.ceil(shortfall / this.admissionsPerMinute!) : Infinity;
  }

  takeToken(nowMs: number) {
    assert(this.countAllowedSeats(nowMs) > 0, 'seats: given before the opening or past the rate');
    if (this.admissionsPerMinute)
      this.lastGrant = { atMs: nowMs, level: this.getLevel(nowMs) - TOKEN };
  }

  private getLevel(nowMs: number) {
    const { admissionsPerMinute: rate, lastGrant } = this;
    if (!rate) return Infinity;
    const level = lastGrant ? lastGrant.level + (nowMs - lastGrant.atMs) * rate : Infinity;
    const isOnTime = level <= TOKEN + TOLERANCE_MS * rate;
    return isOnTime ? level : Math.min(level, Math.max(TOKEN, rate * 1000));
  }
}
