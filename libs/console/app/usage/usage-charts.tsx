import type { VNode } from 'preact';
import type { UsageResponseDto } from '../../../../src/modules/usage/metering/dto/usage.dto.js';
import { formatCount, formatDuration } from '../../shared/format.js';
import { DescriptionList } from '../ui/badges.js';
import { Chart, DURATION_STEPS_S } from '../ui/chart.js';
import type { ChartData } from '../ui/draw-chart.js';
import type { UsagePoint } from './usage-ranges.js';

type Figure = Exclude<keyof UsageResponseDto, 'start' | 'workspace_id' | 'fleet_id'>;

/** The totals of `points`, above plots of their seats, line, waits and abandonment. */
export function UsageCharts({ points }: { points: UsagePoint[] }): VNode {
  const sumFigure = (figure: Figure): number =>
    points.reduce((sum, { row }) => sum + (row?.[figure] ?? 0), 0);
  const toSeries = (
    figures: Record<string, Figure>,
    missingValue: 0 | null = 0,
  ): ChartData['series'] =>
    Object.entries(figures).map(([label, figure]) => ({
      label,
      values: points.map(({ row }) => row?.[figure] ?? missingValue),
    }));
  const chart = {
    type: 'lines',
    categories: points.map(({ label }) => label),
    formatValue: formatCount,
  } as const;

  return (
    <>
      <DescriptionList
        items={{
          Joined: formatCount(sumFigure('joined')),
          Sessions: formatCount(sumFigure('sessions_started')),
          Abandoned: formatCount(sumFigure('cancelled') + sumFigure('dropped')),
          'Seat-minutes': formatCount(Math.round(sumFigure('seat_seconds') / 6) / 10),
        }}
      />
      <div class="charts">
        <Chart {...chart} title="Seats" series={toSeries({ 'Peak seats': 'peak_seats' })} />
        <Chart {...chart} title="Line" series={toSeries({ 'Peak length': 'peak_waiting' })} />
        <Chart
          {...chart}
          title="Waits"
          series={toSeries({ Median: 'wait_p50_s', '95th percentile': 'wait_p95_s' }, null)}
          formatValue={formatDuration}
          tickSteps={DURATION_STEPS_S}
        />
        <Chart
          {...chart}
          title="Abandonment"
          series={toSeries({ Cancelled: 'cancelled', Dropped: 'dropped' })}
        />
      </div>
    </>
  );
}
