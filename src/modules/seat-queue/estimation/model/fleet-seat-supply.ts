import { CumulativeCurve } from './cumulative-curve.js';
import type { FleetModel } from './fleet-model.js';
import { type FleetSnapshot, getOpeningDelayMs } from './fleet-snapshot.js';
import { MIN_SEAT_FRACTION, type SeatSupply } from './position-curve.js';
import { createPriorityArrivalForecast } from './priority-arrivals.js';
import type { SeatReleaseForecast } from './seat-release-forecast.js';

/** The time step grows by this fraction of the current time. */
const TIME_GROWTH = 1 / 64;

/** The seats of a workspace that has the fleet to itself: all that higher priorities leave. */
export class FleetSeatSupply implements SeatSupply {
  private readonly getPriorityArrivals: (ms: number) => number;
  private readonly availableSeats = new CumulativeCurve();
  private step = 0;

  constructor(
    private readonly model: FleetModel,
    private readonly snapshot: FleetSnapshot,
    private readonly releaseForecast: SeatReleaseForecast,
    priority: number,
  ) {
    const forecastArrivals = createPriorityArrivalForecast(model.priorityJoins, priority, snapshot);
    this.getPriorityArrivals = (ms) => forecastArrivals(ms) * snapshot.competingFraction;
  }

  getTimeToSeatsMs(seatCount: number): number {
    const { releaseForecast, availableSeats } = this;
    while (availableSeats.lastCount < seatCount) {
      this.step += Math.max(1, Math.floor(this.step * TIME_GROWTH));
      const timeMs = this.step * this.model.seatCycle.stepMs;
      const releasedSeats = releaseForecast.getExpectedReleases(this.step);
      availableSeats.addPoint(
        timeMs,
        Math.max(
          releasedSeats - this.getPriorityArrivals(timeMs),
          releasedSeats * MIN_SEAT_FRACTION,
        ),
      );
    }
    const forecastMs = availableSeats.getTimeMs(seatCount);
    const upperBoundMs = releaseForecast.getReleaseUpperBoundMs(
      seatCount + this.getPriorityArrivals(forecastMs),
    );
    return getOpeningDelayMs(this.snapshot) + Math.min(forecastMs, upperBoundMs);
  }
}
