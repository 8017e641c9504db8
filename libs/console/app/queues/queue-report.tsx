import type { VNode } from 'preact';
import type { QueueResponseDto } from '../../../../src/modules/walk-in/queues/dto/queue-response.dto.js';
import type {
  ReportFiguresDto,
  ReportResponseDto,
} from '../../../../src/modules/walk-in/reports/dto/report.dto.js';
import { formatCount, formatDuration } from '../../shared/format.js';
import { appendQuery, useApiQuery } from '../api.js';
import { useRouteParameter } from '../route.js';
import { DescriptionList } from '../ui/badges.js';
import { Chart, DURATION_STEPS_S } from '../ui/chart.js';
import { DownloadCsvButton } from '../ui/download-button.js';
import { Panel } from '../ui/headings.js';
import { EmptyState, ErrorMessage, QueryBoundary } from '../ui/states.js';
import './queue-report.css';

/** A report over many days reads many rows. */
const REPORT_POLL_MS = 30_000;

type Figure = keyof ReportFiguresDto;
/** Figures by hour or by counter. An hour in which nobody joined has none. */
type Group = [name: string, figures?: ReportFiguresDto];

const FIGURE_LABELS: Record<Figure, string> = {
  joined: 'Joined',
  called: 'Called',
  served: 'Served',
  no_show: 'No-show',
  transferred: 'Transferred',
  expired: 'Expired',
  left: 'Left',
  wait_p50_s: 'Median wait',
  wait_p95_s: '95% waited up to',
  service_p50_s: 'Median service',
};
const FIGURES = Object.keys(FIGURE_LABELS) as Figure[];

function isDuration(figure: Figure): boolean {
  return figure.endsWith('_s');
}

function formatFigure(figures: ReportFiguresDto, figure: Figure): string {
  const value = figures[figure];
  if (value === null) return '–';
  return isDuration(figure) ? formatDuration(value) : formatCount(value);
}

/** Every hour from the first to the last in which somebody joined. */
function groupByHour({ by_hour: rows }: ReportResponseDto): Group[] {
  const [firstHour, lastHour] = [rows[0]?.hour ?? 0, rows.at(-1)?.hour ?? 0];
  return Array.from({ length: lastHour - firstHour + 1 }, (_, index) => firstHour + index).map(
    (hour) => [`${String(hour).padStart(2, '0')}:00`, rows.find((row) => row.hour === hour)],
  );
}

interface BreakdownProps {
  title: string;
  heading: string;
  groups: Group[];
  /** The figures of each chart, by its title. */
  charts: Record<string, Figure[]>;
  columns: Figure[];
}

function Breakdown({ title, heading, groups, charts, columns }: BreakdownProps): VNode {
  return (
    <Panel title={title}>
      <div class="charts">
        {Object.entries(charts).map(([chartTitle, figures]) => (
          <Chart
            key={chartTitle}
            title={chartTitle}
            type="bars"
            categories={groups.map(([name]) => name)}
            series={figures.map((figure) => ({
              label: FIGURE_LABELS[figure],
              values: groups.map(([, values]) => values?.[figure] ?? null),
            }))}
            {...(figures.every(isDuration)
              ? { formatValue: formatDuration, tickSteps: DURATION_STEPS_S }
              : { formatValue: formatCount })}
          />
        ))}
      </div>
      <div class="table report">
        <table aria-label={title}>
          <thead>
            <tr>
              {[heading, ...columns.map((figure) => FIGURE_LABELS[figure])].map((label) => (
                <th key={label}>{label}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {groups.map(
              ([name, figures]) =>
                figures && (
                  <tr key={name}>
                    <td>
                      <strong>{name}</strong>
                    </td>
                    {columns.map((figure) => (
                      <td key={figure} data-label={FIGURE_LABELS[figure]}>
                        {formatFigure(figures, figure)}
                      </td>
                    ))}
                  </tr>
                ),
            )}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}

function Breakdowns({ report }: { report: ReportResponseDto }): VNode {
  return (
    <>
      <Breakdown
        title="By hour of joining"
        heading="Hour"
        groups={groupByHour(report)}
        charts={{
          'People by hour': ['joined', 'served', 'no_show'],
          'Waits by hour': ['wait_p50_s', 'wait_p95_s'],
        }}
        columns={FIGURES}
      />
      {report.by_counter.length > 0 && (
        <Breakdown
          title="By counter"
          heading="Counter"
          groups={report.by_counter.map((row) => [row.counter ?? 'No counter', row])}
          charts={{
            'People by counter': ['called', 'served', 'no_show'],
            'Service time by counter': ['service_p50_s'],
          }}
          columns={['called', 'served', 'no_show', 'transferred', 'wait_p50_s', 'service_p50_s']}
        />
      )}
    </>
  );
}

function DateField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange(value: string): void;
}): VNode {
  return (
    <label class="row">
      {label}
      {/* Not controlled, because a half-typed date reports a blank value. */}
      <input
        type="date"
        max="9999-12-31"
        defaultValue={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}

export function QueueReport({ queue, path }: { queue: QueueResponseDto; path: string }): VNode {
  const [fromParameter, setFrom] = useRouteParameter('from');
  const [toParameter, setTo] = useRouteParameter('to');
  // The Swedish locale formats a date as ISO 8601.
  const to = toParameter || new Date().toLocaleDateString('sv', { timeZone: queue.timezone });
  const from = fromParameter || to;
  const reportPath = appendQuery(`${path}/report`, { from, to });
  const isValidRange = from <= to;
  const state = useApiQuery<ReportResponseDto>(reportPath, REPORT_POLL_MS, {
    enabled: isValidRange,
  });

  const toolbar = (
    <>
      <DateField label="From" value={from} onChange={setFrom} />
      <DateField label="To" value={to} onChange={setTo} />
      <span class="row screen-only">
        <DownloadCsvButton
          path={appendQuery(reportPath, { format: 'csv' })}
          fileName={`${queue.name} ${from} to ${to}.csv`}
        />
        <button onClick={() => print()}>Print</button>
      </span>
    </>
  );
  return (
    <>
      <Panel title="Totals" toolbar={toolbar}>
        {isValidRange ? (
          <QueryBoundary state={state}>
            {(report) =>
              report.joined === 0 ? (
                <EmptyState title="Nobody joined on these days">
                  Reports are kept for 400 days.
                </EmptyState>
              ) : (
                <div class="totals">
                  <DescriptionList
                    items={Object.fromEntries(
                      FIGURES.map((figure) => [
                        FIGURE_LABELS[figure],
                        formatFigure(report, figure),
                      ]),
                    )}
                  />
                </div>
              )
            }
          </QueryBoundary>
        ) : (
          <ErrorMessage>From must not be after To.</ErrorMessage>
        )}
      </Panel>
      {state.data && state.data.joined > 0 && <Breakdowns report={state.data} />}
      <small>Days and hours are in the time zone {queue.timezone}.</small>
    </>
  );
}
