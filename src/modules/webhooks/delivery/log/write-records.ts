import { type EntityManager, In } from 'typeorm';
import { insertRows } from '../../../../infrastructure/database/insert-rows.js';
import { type DeliveryEntity, DeliveryMetadataEntity } from './delivery.entity.js';

/** Stored in `write` jobs, so its field names must not change. `attachment` is the metadata. */
export type LogRecord = DeliveryEntity & { attachment: string | null };

/** Above this many characters the `attempts` column is reset, so replays cannot grow it forever. */
const MAX_ATTEMPTS_LENGTH = 100_000;

/**
 * Records may arrive twice or out of order: attempts are appended, `pending` overwrites no
 * status, and nothing overwrites `succeeded`.
 */
const MERGE_ON_CONFLICT = `("destinationId", id) DO UPDATE SET
  attempts = CASE WHEN length(deliveries.attempts) > ${MAX_ATTEMPTS_LENGTH} AND excluded.attempts <> ''
    THEN '' ELSE deliveries.attempts END || excluded.attempts,
  status = CASE WHEN excluded.status = 'pending' OR deliveries.status = 'succeeded'
    THEN deliveries.status ELSE excluded.status END,
  "nextAttemptMs" = COALESCE(excluded."nextAttemptMs", deliveries."nextAttemptMs")`;

const DELIVERY_COLUMNS: (keyof DeliveryEntity)[] = [
  'destinationId',
  'id',
  'workspaceId',
  'type',
  'subject',
  'body',
  'status',
  'attempts',
  'nextAttemptMs',
];

export async function writeRecords(sql: EntityManager, records: LogRecord[]): Promise<void> {
  await insertRows(
    sql,
    'deliveries',
    DELIVERY_COLUMNS,
    mergeRecordsById(records),
    MERGE_ON_CONFLICT,
  );
  await insertMissingMetadata(
    sql,
    records.filter(({ attachment }) => attachment !== null),
  );
}

/** Reads the stored keys first: most metadata is already stored, and is costly to serialize. */
async function insertMissingMetadata(sql: EntityManager, records: LogRecord[]): Promise<void> {
  for (const [destinationId, group] of Map.groupBy(records, (record) => record.destinationId)) {
    const jsonBySubject = new Map(group.map(({ subject, attachment }) => [subject, attachment]));
    const storedRows = await sql.find(DeliveryMetadataEntity, {
      select: { destinationId: true, subject: true },
      where: { destinationId, subject: In([...jsonBySubject.keys()]) },
    });
    for (const { subject } of storedRows) jsonBySubject.delete(subject);
    const rows = [...jsonBySubject].map(([subject, json]) => ({
      destinationId,
      subject,
      json,
      createdMs: Date.now(),
    }));
    await insertRows(
      sql,
      'delivery_attachments',
      ['destinationId', 'subject', 'json', 'createdMs'],
      rows,
      'DO NOTHING',
    );
  }
}

/**
 * Applies the rules of `MERGE_ON_CONFLICT`: PostgreSQL cannot update a row twice in a statement.
 */
function mergeRecordsById(records: LogRecord[]): LogRecord[] {
  const recordsById = new Map<string, LogRecord>();
  for (const record of records) {
    const earlier = recordsById.get(record.id);
    if (!earlier) recordsById.set(record.id, record);
    else {
      const keepsStatus = record.status === 'pending' || earlier.status === 'succeeded';
      const status = keepsStatus ? earlier.status : record.status;
      recordsById.set(record.id, {
        ...earlier,
        status,
        attempts: earlier.attempts + record.attempts,
        nextAttemptMs: record.nextAttemptMs ?? earlier.nextAttemptMs,
      });
    }
  }
  return [...recordsById.values()];
}
