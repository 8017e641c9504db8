import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { EntryStatusDto } from '../../entries/dto/entry-response.dto.js';
import { JoinFieldDto } from '../../queues/dto/join-field.dto.js';
import { OPENS_AT_SCHEMA } from '../../queues/dto/queue-response.dto.js';
import type { WalkInQueueEntity } from '../../queues/walk-in-queue.entity.js';
import { formatOptionalTime } from '../../time-format.js';
import { type EntryRecord, getLabel, type QueueOverview } from '../../store/entry.js';
import { getOpenStatus } from '../../store/opening-hours.js';

const SERVER_TIME_SCHEMA = { format: 'date-time', description: "Use it, not the device's clock." };

class QueueSummaryDto {
  @ApiProperty() id!: string;
  @ApiProperty() name!: string;
  @ApiProperty({ description: 'Whether it is open and within its hours.' }) open!: boolean;
  @ApiProperty(OPENS_AT_SCHEMA) opens_at!: string | null;
  @ApiProperty({ description: 'Whether `length` has reached `max_entries`.' }) full!: boolean;
  @ApiProperty({ type: 'integer', description: 'The number of queued entries.' }) length!: number;

  @ApiProperty({ type: 'integer', description: 'The estimated wait of a new entry.' })
  estimated_wait_seconds!: number;

  @ApiProperty() language!: string;
  @ApiProperty() timezone!: string;
  @ApiProperty(SERVER_TIME_SCHEMA) server_time!: string;
}

@ApiSchema({ name: 'PublicQueue' })
export class PublicQueueResponseDto extends QueueSummaryDto {
  @ApiProperty({ type: [String], description: 'The names of `fields`.' }) join_fields!: string[];
  @ApiProperty({ type: [JoinFieldDto] }) fields!: JoinFieldDto[];
  @ApiProperty() join_url!: string;
}

@ApiSchema({ name: 'Call' })
class CallDto {
  @ApiProperty({ type: 'integer' }) number!: number;
  @ApiProperty() label!: string;
  @ApiProperty({ type: String, nullable: true }) counter!: string | null;
  @ApiProperty({ format: 'date-time' }) called_at!: string;
  @ApiProperty({ required: false, format: 'date-time' }) recalled_at?: string;
}

@ApiSchema({ name: 'Board' })
export class BoardResponseDto extends QueueSummaryDto {
  @ApiProperty({ type: [CallDto], description: "Today's latest calls and recalls, newest first." })
  now_serving!: CallDto[];

  @ApiProperty({ type: [CallDto], description: "Each counter's current call of today." })
  counters!: CallDto[];

  @ApiProperty({
    type: 'integer',
    isArray: true,
    description: 'The numbers of the first queued entries.',
  })
  next!: number[];

  @ApiProperty({ type: [String], description: 'The labels of `next`.' }) next_labels!: string[];

  @ApiProperty({ type: String, nullable: true, description: 'Null without `self_join`.' })
  join_url!: string | null;
}

@ApiSchema({ name: 'Boards' })
export class BoardsResponseDto {
  @ApiProperty({ type: [BoardResponseDto], description: 'In order, without deleted queues.' })
  queues!: BoardResponseDto[];
}

@ApiSchema({ name: 'Customer' })
export class CustomerResponseDto extends EntryStatusDto {
  @ApiProperty() queue_name!: string;
  @ApiProperty({ description: 'Whether the queue takes joins.' }) queue_open!: boolean;
  @ApiProperty(OPENS_AT_SCHEMA) opens_at!: string | null;
  @ApiProperty() timezone!: string;

  @ApiProperty({ type: String, nullable: true, description: 'Null without `self_join`.' })
  join_url!: string | null;

  @ApiProperty({ description: 'After a transfer, that of the new entry.' }) status_url!: string;

  @ApiProperty({
    type: 'integer',
    nullable: true,
    description:
      'Seconds without a heartbeat that expire the entry. Null if it needs no heartbeat.',
  })
  heartbeat_timeout!: number | null;

  @ApiProperty(SERVER_TIME_SCHEMA) server_time!: string;
}

export function toQueueSummary(
  { id, settings }: WalkInQueueEntity,
  { length, waitS }: QueueOverview,
  nowMs: number,
): QueueSummaryDto {
  const { isOpen, opensAt } = getOpenStatus(settings, nowMs);
  return {
    id,
    name: settings.name,
    open: isOpen,
    opens_at: opensAt,
    full: length >= settings.max_entries,
    length,
    estimated_wait_seconds: waitS,
    language: settings.language,
    timezone: settings.timezone,
    server_time: new Date(nowMs).toISOString(),
  };
}

/** The calls that were made or repeated at or after `sinceMs`. */
export function toCalls(entries: EntryRecord[], sinceMs: number): CallDto[] {
  return entries
    .filter(({ recalledMs, finishedMs = 0 }) => (recalledMs ?? finishedMs) >= sinceMs)
    .map((entry) => ({
      number: entry.number,
      label: getLabel(entry),
      counter: entry.counter ?? null,
      called_at: new Date(entry.finishedMs ?? 0).toISOString(),
      recalled_at: formatOptionalTime(entry.recalledMs),
    }));
}
