import { bisectRight } from 'd3-array';
import { type FleetSnapshot, interpolateStartMs } from './fleet-snapshot.js';
import type { Survival } from './survival.js';

/** The median time of the nth release is about when the expected release count reaches n − 0.4. */
export const MEDIAN_RELEASE_OFFSET = 0.6;
/**
 * The estimate is conditional on admission, so higher priorities leave at least this fraction of
 * seats.
 */
export const MIN_SEAT_FRACTION = 0.1;
/** The rank step grows by this fraction of the current rank. */
const RANK_GROWTH = 1 / 16;

/** A forecast of the seats that become available to one priority of one queue. */
export interface SeatSupply {
  getTimeToSeatsMs(seatCount: number): number;
}

/**
 * The wait until a reservation by queue position, extended lazily from the queue head by assigning
 * forecast seats to tickets. Each ticket consumes its probability of still waiting when it is
 * reached.
 */
export class PositionCurve {
  private readonly ranks = [0];
  private readonly waitsMs: number[];
  private seatsNeeded = MEDIAN_RELEASE_OFFSET;

  constructor(
    private readonly supply: SeatSupply,
    private readonly abandonment: Survival,
    private readonly queue: Pick<FleetSnapshot, 'waitingTickets' | 'competingFraction' | 'nowMs'>,
  ) {
    this.waitsMs = [supply.getTimeToSeatsMs(this.seatsNeeded)];
  }

  getWaitMs(aheadCount: number): number {
    const { ranks, waitsMs } = this;
    while ((ranks.at(-1) ?? 0) <= aheadCount) this.extendCurve();
    const nextIndex = bisectRight(ranks, aheadCount);
    const [lowRank, highRank] = [ranks[nextIndex - 1] ?? 0, ranks[nextIndex] ?? 1];
    const [lowMs, highMs] = [waitsMs[nextIndex - 1] ?? 0, waitsMs[nextIndex] ?? 0];
    return lowMs + ((highMs - lowMs) * (aheadCount - lowRank)) / (highRank - lowRank);
  }

  /** Adds the next ticket to the curve, or a group of tickets represented by its middle member. */
  private extendCurve(): void {
    const { ranks, waitsMs } = this;
    const { waitingTickets, competingFraction, nowMs } = this.queue;
    const { abandonment } = this;
    const rank = ranks.at(-1) ?? 0;
    const waitMs = waitsMs.at(-1) ?? 0;
    const groupSize = Math.max(1, Math.floor(rank * RANK_GROWTH));
    const middleOffset = (groupSize - 1) / 2;
    const msPerRank = (waitMs - (waitsMs.at(-2) ?? 0)) / (rank - (ranks.at(-2) ?? -1));
    const middleRank = rank + middleOffset;
    const waitedMs =
      middleRank < waitingTickets.count
        ? nowMs - interpolateStartMs(waitingTickets, middleRank)
        : 0;
    const retentionProbability = abandonment.getRetention(
      waitedMs,
      waitMs + msPerRank * middleOffset,
    );
    this.seatsNeeded += groupSize * retentionProbability * competingFraction;
    ranks.push(rank + groupSize);
    waitsMs.push(Math.max(waitMs, this.supply.getTimeToSeatsMs(this.seatsNeeded)));
  }
}
