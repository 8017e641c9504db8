import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import {
  CALL_OUTCOMES,
  type Entry,
  type EntryRef,
  ENTRY_STATES,
  EXPIRY_REASONS,
  getLabel,
  REMOVERS,
} from '../../store/entry.js';
import { METADATA_SCHEMA } from '../../../../common/raw-json.js';
import { serializeWithMetadata } from '../../raw-json.js';
import { formatIsoSeconds, formatOptionalTime } from '../../time-format.js';

/** An entry's state and position, without its metadata. */
export class EntryStatusDto {
  @ApiProperty() queue_id!: string;
  @ApiProperty({ type: 'integer' }) number!: number;
  @ApiProperty({ description: 'What staff call out, such as `D17`.' }) label!: string;
  @ApiProperty({ enum: ENTRY_STATES }) state!: string;

  @ApiProperty({ type: 'integer', nullable: true, description: 'From 1; null once finished.' })
  position!: number | null;

  @ApiProperty({ type: 'integer', nullable: true }) estimated_wait_seconds!: number | null;

  @ApiProperty({
    required: false,
    format: 'date-time',
    description: 'Only in `confirmation_required`.',
  })
  confirm_by?: string;

  @ApiProperty({ required: false, description: 'The counter that dequeued it.' }) counter?: string;
  @ApiProperty({ required: false, enum: EXPIRY_REASONS }) reason?: string;
  @ApiProperty({ required: false, format: 'date-time' }) finished_at?: string;
  @ApiProperty({ required: false, enum: REMOVERS }) removed_by?: string;
  @ApiProperty({ required: false, format: 'date-time' }) recalled_at?: string;
  @ApiProperty({ required: false, enum: CALL_OUTCOMES }) outcome?: string;
  @ApiProperty({ required: false, format: 'date-time' }) completed_at?: string;
}

@ApiSchema({ name: 'EntryReference' })
class EntryReferenceDto {
  @ApiProperty() queue_id!: string;
  @ApiProperty() entry_id!: string;
}

@ApiSchema({ name: 'Entry' })
export class EntryResponseDto extends EntryStatusDto {
  @ApiProperty() id!: string;
  @ApiProperty(METADATA_SCHEMA) metadata!: unknown;

  @ApiProperty({
    description: "The customer's status page. Its token authorizes confirm, heartbeat and leave.",
  })
  status_url!: string;

  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiProperty({ type: 'integer' }) priority!: number;
  @ApiProperty({ required: false }) in_person?: boolean;
  @ApiProperty({ required: false }) transferred_from?: EntryReferenceDto;
  @ApiProperty({ required: false }) transferred_to?: EntryReferenceDto;

  @ApiProperty({
    description: 'Changes with the entry, but not with its position. For `If-Match`.',
  })
  version!: string;
}

@ApiSchema({ name: 'ServingEntries' })
export class ServingEntriesResponseDto {
  @ApiProperty({ type: [EntryResponseDto] }) data!: EntryResponseDto[];
}

export function toEntryStatus(queueId: string, entry: Entry): EntryStatusDto {
  return {
    queue_id: queueId,
    number: entry.number,
    label: getLabel(entry),
    state: entry.state,
    position: entry.position ?? null,
    estimated_wait_seconds: entry.waitS ?? null,
    confirm_by: entry.confirmByMs ? formatIsoSeconds(entry.confirmByMs) : undefined,
    counter: entry.counter,
    reason: entry.reason,
    finished_at: formatOptionalTime(entry.finishedMs),
    removed_by: entry.removedBy,
    recalled_at: formatOptionalTime(entry.recalledMs),
    outcome: entry.outcome,
    completed_at: formatOptionalTime(entry.completedMs),
  };
}

/** An `EntryResponseDto` as JSON text, so that the metadata passes through unparsed. */
export function serializeEntry(queueId: string, entry: Entry, statusUrl: string): string {
  return serializeWithMetadata({ id: entry.id, ...toEntryStatus(queueId, entry) }, entry.metadata, {
    status_url: statusUrl,
    created_at: new Date(entry.createdMs).toISOString(),
    priority: entry.priority ?? 0,
    in_person: entry.isInPerson,
    transferred_from: toEntryReference(entry.transferredFrom),
    transferred_to: toEntryReference(entry.transfer),
    version: String(entry.revision ?? 0),
  });
}

function toEntryReference(ref: EntryRef | undefined): EntryReferenceDto | undefined {
  return ref && { queue_id: ref.queueId, entry_id: ref.entryId };
}
