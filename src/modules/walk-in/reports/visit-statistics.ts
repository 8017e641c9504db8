import type { ReportFiguresDto } from './dto/report.dto.js';
import type { VisitEntity } from './visit.entity.js';

/** From joining to the call. Undefined for a visit without one. */
export function getWaitS({ createdMs, visit }: VisitEntity): number | undefined {
  return visit.calledMs === undefined ? undefined : Math.round((visit.calledMs - createdMs) / 1000);
}

/** From the call to its completion as served, or to a transfer. */
export function getServiceS({ visit }: VisitEntity): number | undefined {
  const { calledMs, endedMs, outcome } = visit;
  if (calledMs === undefined || endedMs === undefined || outcome === 'no_show') return undefined;
  return Math.round((endedMs - calledMs) / 1000);
}

/** Accumulates the report's figures for one group of visits. */
export class VisitStatistics {
  private readonly counts = {
    joined: 0,
    called: 0,
    served: 0,
    no_show: 0,
    expired: 0,
    left: 0,
    transferred: 0,
  };
  private readonly waitsS: number[] = [];
  private readonly servicesS: number[] = [];

  addVisit(row: VisitEntity): void {
    const { state, outcome } = row.visit;
    const [waitS, serviceS] = [getWaitS(row), getServiceS(row)];
    this.counts.joined++;
    if (outcome) this.counts[outcome]++;
    if (state === 'expired' || state === 'left' || state === 'transferred') this.counts[state]++;
    if (waitS !== undefined) this.counts.called = this.waitsS.push(waitS);
    if (serviceS !== undefined) this.servicesS.push(serviceS);
  }

  toFigures(): ReportFiguresDto {
    const sortedWaitsS = Float64Array.from(this.waitsS).sort();
    return {
      ...this.counts,
      wait_p50_s: getPercentile(sortedWaitsS, 50),
      wait_p95_s: getPercentile(sortedWaitsS, 95),
      service_p50_s: getPercentile(Float64Array.from(this.servicesS).sort(), 50),
    };
  }
}

/** By the nearest-rank method. */
function getPercentile(sorted: Float64Array, percent: number): number | null {
  return sorted[Math.ceil((sorted.length * percent) / 100) - 1] ?? null;
}
