import { Injectable } from '@nestjs/common';
import { createValidationError } from '../../../common/errors/api-error.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import type { WalkInQueueEntity } from '../queues/walk-in-queue.entity.js';
import { createWallClock, getStartOfDayMs } from '../store/local-time.js';
import type { ReportQueryDto, ReportResponseDto } from './dto/report.dto.js';
import { VISIT_RETENTION_MS } from './visit-retention.service.js';
import { getServiceS, getWaitS, VisitStatistics } from './visit-statistics.js';
import { VisitWriterService } from './visit-writer.service.js';
import type { VisitEntity } from './visit.entity.js';
import { VisitRepository } from './visit.repository.js';

/** `counter` is free text, so the number of groups needs a bound. */
const MAX_COUNTER_COUNT = 1000;

export const CSV_COLUMNS = [
  ...['entry_id', 'label', 'priority', 'state', 'outcome', 'reason', 'counter'],
  ...['joined_at', 'called_at', 'ended_at', 'wait_s', 'service_s', 'recalls'],
  ...['transferred_from', 'transferred_to'],
] as const;

type CsvRow = Record<(typeof CSV_COLUMNS)[number], string | number | undefined>;

/** Reports on the entries that joined a queue in a time range, as they stand at the request. */
@Injectable()
export class ReportsService {
  constructor(
    private readonly visits: VisitRepository,
    private readonly visitWriter: VisitWriterService,
    private readonly clock: ClockService,
  ) {}

  async getReport(queue: WalkInQueueEntity, query: ReportQueryDto): Promise<ReportResponseDto> {
    const { timezone } = queue.settings;
    const { fromMs, toMs, rows } = await this.openRange(queue, query);
    const toWallClock = createWallClock(timezone);
    const total = new VisitStatistics();
    const byHour = new Map<number, VisitStatistics>();
    const byCounter = new Map<string | null, VisitStatistics>();
    const createStatistics = (): VisitStatistics => new VisitStatistics();

    for await (const row of rows) {
      total.addVisit(row);
      const hour = toWallClock(row.createdMs).getUTCHours();
      byHour.getOrInsertComputed(hour, createStatistics).addVisit(row);
      if (row.visit.calledMs === undefined) continue;
      const counter = row.visit.counter ?? null;
      const group = byCounter.size < MAX_COUNTER_COUNT || byCounter.has(counter) ? counter : null;
      byCounter.getOrInsertComputed(group, createStatistics).addVisit(row);
    }
    return {
      from: new Date(fromMs).toISOString(),
      to: new Date(toMs).toISOString(),
      timezone,
      ...total.toFigures(),
      by_hour: [...byHour]
        .map(([hour, statistics]) => ({ hour, ...statistics.toFigures() }))
        .sort((a, b) => a.hour - b.hour),
      by_counter: [...byCounter]
        .map(([counter, statistics]) => ({ counter, ...statistics.toFigures() }))
        .sort((a, b) => (a.counter ?? '').localeCompare(b.counter ?? '', 'en', { numeric: true })),
    };
  }

  async getCsvRows(
    queue: WalkInQueueEntity,
    query: ReportQueryDto,
  ): Promise<AsyncIterable<CsvRow>> {
    return toCsvRows((await this.openRange(queue, query)).rows, queue.settings.timezone);
  }

  private async openRange(
    queue: WalkInQueueEntity,
    { from, to }: ReportQueryDto,
  ): Promise<{ fromMs: number; toMs: number; rows: AsyncIterable<VisitEntity> }> {
    const { timezone } = queue.settings;
    const nowMs = this.clock.nowMs();
    const today = createWallClock(timezone)(nowMs).toISOString().slice(0, 10);
    const toMs = parseBound('to', to ?? today, timezone);
    const fromMs = from ? parseBound('from', from, timezone) : getStartOfDayMs(timezone, toMs - 1);
    if (to && fromMs > toMs) throw createValidationError('from', `must not be after to (${to})`);

    await this.visitWriter.writeChanges(queue);
    const retainedFromMs = Math.max(fromMs, nowMs - VISIT_RETENTION_MS);
    return { fromMs, toMs, rows: this.visits.readRange(queue.id, retainedFromMs, toMs) };
  }
}

/** A date is the start of that day for `from`, and its end for `to`. */
function parseBound(field: 'from' | 'to', text: string, timezone: string): number {
  try {
    if (!/^\d{4}-\d\d-\d\d$/.test(text)) {
      // An unescaped `+` in a query string arrives as a space.
      return Temporal.Instant.from(text.replace(/ (?=\d\d:?\d\d$)/, '+')).epochMilliseconds;
    }
    const date = Temporal.PlainDate.from(text).add({ days: field === 'to' ? 1 : 0 });
    return date.toZonedDateTime(timezone).epochMilliseconds;
  } catch {
    throw createValidationError(
      field,
      'must be a date, such as 2030-01-31, or a time with an offset, such as 2030-01-31T09:00:00Z',
    );
  }
}

async function* toCsvRows(
  rows: AsyncIterable<VisitEntity>,
  timezone: string,
): AsyncIterable<CsvRow> {
  const toWallClock = createWallClock(timezone);
  // Spreadsheets parse this format as a time, but not ISO 8601 with an offset.
  const formatTime = (timeMs?: number): string | undefined =>
    timeMs ? toWallClock(timeMs).toISOString().slice(0, 19).replace('T', ' ') : undefined;
  for await (const row of rows) {
    const { visit } = row;
    yield {
      entry_id: row.entryId,
      label: visit.label,
      priority: visit.priority,
      state: visit.state,
      outcome: visit.outcome,
      reason: visit.reason,
      counter: visit.counter,
      joined_at: formatTime(row.createdMs),
      called_at: formatTime(visit.calledMs),
      ended_at: formatTime(visit.endedMs),
      wait_s: getWaitS(row),
      service_s: getServiceS(row),
      recalls: visit.recallCount ?? 0,
      transferred_from: visit.sourceQueueId,
      transferred_to: visit.targetQueueId,
    };
  }
}
