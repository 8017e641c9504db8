import { Injectable } from '@nestjs/common';
import { type EntityManager, In, type SelectQueryBuilder } from 'typeorm';
import { DatabaseService } from '../../../../infrastructure/database/database.service.js';
import { mapPage, type Page, createPage } from '../../../../common/pagination.js';
import { METADATA_PLACEHOLDER, EMPTY_METADATA } from '../channel.js';
import { type DeliveryContent, getMinIdAt, parseCreatedMs, renderBody } from '../delivery.js';
import type {
  AttemptResponseDto,
  DeliveryResponseDto,
  DeliveryStatus,
  ListDeliveriesQueryDto,
} from '../dto/delivery.dto.js';
import { DeliveryMetadataEntity, DeliveryEntity } from './delivery.entity.js';
import { toTimeRange } from '../../../../common/dto/time-range-query.dto.js';

export type DeliveryQuery = SelectQueryBuilder<DeliveryEntity>;
export type DeliveryQueryFilter = (query: DeliveryQuery) => DeliveryQuery;

export type RecoveryFilter = { afterId: string; types: string[] };

/** Matches `session.started` too, whose subject is the session and not the ticket. */
const TICKET_CONDITION = 'row.body LIKE :ticket';

/** Selects one destination's rows, with the alias `row`. */
export function buildDeliveryQuery(
  sql: EntityManager,
  destinationId: string,
  status?: DeliveryStatus,
): DeliveryQuery {
  const query = sql.createQueryBuilder(DeliveryEntity, 'row').where({ destinationId });
  if (status) query.andWhere({ status });
  // The status index excludes `succeeded`, and SQLite uses it only if the query repeats that.
  return status && status !== 'succeeded' ? query.andWhere(`row.status <> 'succeeded'`) : query;
}

/** Faster than TypeORM's `getCount`, which counts distinct primary keys. */
export async function countRows(query: DeliveryQuery): Promise<number> {
  const result = await query.select('count(*)', 'count').getRawOne<{ count: unknown }>();
  return Number(result?.count);
}

/** Returns the attempts in time order, without the duplicates of a batch that was written twice. */
export function parseAttempts({ attempts }: DeliveryEntity): AttemptResponseDto[] {
  return [...new Set(attempts.split('\n'))]
    .filter((line) => line !== '')
    .map((line) => JSON.parse(line) as AttemptResponseDto)
    .sort((a, b) => Date.parse(a.attempted_at) - Date.parse(b.attempted_at));
}

/** A first attempt is due when its delivery is created. */
function formatNextAttemptTime(row: DeliveryEntity): string | null {
  if (row.status !== 'pending') return null;
  return new Date(row.nextAttemptMs ?? parseCreatedMs(row.id)).toISOString();
}

/** Selects the deliveries after `afterId` that have failed or await a retry. */
function buildRecoverableQuery(
  sql: EntityManager,
  destinationId: string,
  { afterId, types }: RecoveryFilter,
): DeliveryQuery {
  return buildDeliveryQuery(sql, destinationId)
    .andWhere({ type: In(types) })
    .andWhere(
      `row.id > :afterId AND row.status <> 'succeeded'
       AND (row.status = 'failed' OR row.status = 'pending' AND row.attempts <> '')`,
      { afterId },
    );
}

const SEARCH_CONDITION = "(row.id LIKE :pattern ESCAPE '!' OR row.type LIKE :pattern ESCAPE '!')";

/** Reads and updates the delivery log. Every method takes the destination id first. */
@Injectable()
export class DeliveryLogRepository {
  constructor(private readonly database: DatabaseService) {}

  async list(
    destinationId: string,
    {
      limit,
      cursor,
      status,
      delivery_id: id,
      search,
      event,
      ticket,
      from,
      to,
    }: ListDeliveriesQueryDto,
  ): Promise<Page<DeliveryResponseDto>> {
    const { fromMs, toMs } = toTimeRange({ from, to });
    const rows = await this.findMany(destinationId, status, (query) => {
      if (id) query.andWhere({ id });
      if (search) {
        const pattern = `%${search.trim().toLowerCase().replaceAll(/[!%_]/g, '!$&')}%`;
        query.andWhere(SEARCH_CONDITION, { pattern });
      }
      if (event) query.andWhere({ type: event });
      if (ticket)
        query.andWhere(TICKET_CONDITION, { ticket: `%"ticket":"${ticket.toLowerCase()}"%` });
      if (from) query.andWhere('row.id >= :fromId', { fromId: getMinIdAt(fromMs) });
      if (to) query.andWhere('row.id < :toId', { toId: getMinIdAt(toMs) });
      if (cursor) query.andWhere('row.id < :cursor', { cursor });
      return query.orderBy('row.id', 'DESC').limit(limit + 1);
    });
    const getContent = await this.loadContents(destinationId, rows);
    return mapPage(
      createPage(rows, limit, (row) => row.id),
      (row) => ({
        id: row.id,
        event: row.type,
        status: row.status,
        created_at: new Date(parseCreatedMs(row.id)).toISOString(),
        next_attempt_at: formatNextAttemptTime(row),
        attempts: parseAttempts(row),
        payload: renderBody(getContent(row)),
      }),
    );
  }

  findMany(
    destinationId: string,
    status: DeliveryStatus | undefined,
    applyFilter: DeliveryQueryFilter,
  ): Promise<DeliveryEntity[]> {
    return this.database.read((sql) =>
      applyFilter(buildDeliveryQuery(sql, destinationId, status)).getMany(),
    );
  }

  countRecoverable(destinationId: string, filter: RecoveryFilter): Promise<number> {
    return this.database.read((sql) =>
      countRows(buildRecoverableQuery(sql, destinationId, filter)),
    );
  }

  findRecoverable(
    destinationId: string,
    filter: RecoveryFilter,
    limit: number,
  ): Promise<DeliveryEntity[]> {
    return this.database.read((sql) =>
      buildRecoverableQuery(sql, destinationId, filter).orderBy('row.id').limit(limit).getMany(),
    );
  }

  find(destinationId: string, id: string): Promise<DeliveryEntity | null> {
    return this.database.read((sql) => sql.findOneBy(DeliveryEntity, { destinationId, id }));
  }

  async findPendingContent(destinationId: string, id: string): Promise<DeliveryContent | null> {
    const row = await this.find(destinationId, id);
    if (row?.status !== 'pending') return null;
    return (await this.loadContents(destinationId, [row]))(row);
  }

  async getMetadata(destinationId: string, subject: string): Promise<string> {
    const where = { destinationId, subject };
    const row = await this.database.read((sql) => sql.findOneBy(DeliveryMetadataEntity, where));
    return row?.json ?? EMPTY_METADATA;
  }

  /** Sets the status `to` on those rows that still have the status `from`. */
  async updateStatus(
    destinationId: string,
    ids: string[],
    from: DeliveryStatus,
    to: DeliveryStatus,
  ): Promise<void> {
    await this.database.write((sql) =>
      sql.update(
        DeliveryEntity,
        { destinationId, id: In(ids), status: from },
        { status: to, nextAttemptMs: Date.now() },
      ),
    );
  }

  /**
   * Stores `EMPTY_METADATA` as a tombstone, which a log record still in flight cannot overwrite.
   */
  async eraseMetadata(destinationId: string, subject: string): Promise<boolean> {
    const erasedRow = { destinationId, subject, json: EMPTY_METADATA, createdMs: Date.now() };
    return this.database.write(async (sql) => {
      const storedRow = await sql.findOneBy(DeliveryMetadataEntity, { destinationId, subject });
      await sql.upsert(DeliveryMetadataEntity, erasedRow, ['destinationId', 'subject']);
      return storedRow !== null && storedRow.json !== EMPTY_METADATA;
    });
  }

  /** Loads the metadata of `rows` in one query, and returns a lookup of each row's content. */
  private async loadContents(
    destinationId: string,
    rows: DeliveryEntity[],
  ): Promise<(row: DeliveryEntity) => DeliveryContent> {
    const subjects = rows
      .filter(({ body }) => body.includes(METADATA_PLACEHOLDER))
      .map((row) => row.subject);
    const metadataRows = await this.database.read(async (sql) =>
      subjects.length > 0
        ? sql.findBy(DeliveryMetadataEntity, { destinationId, subject: In(subjects) })
        : [],
    );
    const metadataBySubject = new Map(metadataRows.map((row) => [row.subject, row.json]));
    return (row) => ({ body: row.body, metadata: metadataBySubject.get(row.subject) ?? null });
  }
}
