import { createHmac, randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { type EntityManager, LessThan, LessThanOrEqual, IsNull } from 'typeorm';
import { toCanonicalJson } from '../../common/canonical-json.js';
import { ApiError } from '../../common/errors/api-error.js';
import { CryptoService } from '../crypto/crypto.service.js';
import { DatabaseService } from '../database/database.service.js';
import { ClockService } from '../redis/clock.service.js';
import { IdempotencyRecordEntity } from './idempotency-record.entity.js';
import { PeriodicService } from '../periodic.service.js';

const RECORD_TTL_MS = 24 * 3_600_000;
const PURGE_INTERVAL_MS = 60_000;
/** Longer than any operation, of which a test ping is the slowest. An older claim's node has died. */
const CLAIM_TIMEOUT_MS = 6000;
const CLAIM_POLL_INTERVAL_MS = 50;
export const MAX_RECORDS_PER_GROUP = 10_000;

export interface IdempotentRequest {
  /** Requests with an equal `identity` are repeats of each other. */
  identity: unknown;
  /** A repeat must have the `input` of the first request. */
  input: unknown;
  quotaGroup: string;
}

type Operation = () => Promise<unknown>;

/** Runs an operation once per request identity, and returns its response to each repeat. */
@Injectable()
export class IdempotencyService extends PeriodicService {
  private readonly hmacKey: Buffer;

  constructor(
    private readonly database: DatabaseService,
    private readonly crypto: CryptoService,
    private readonly clock: ClockService,
  ) {
    super(PURGE_INTERVAL_MS);
    this.hmacKey = crypto.deriveKey('idempotency records');
  }

  protected runPeriodicWork(): Promise<void> {
    return this.purgeExpired();
  }

  /** Commits the record and the operation's writes together. A failed operation leaves no record. */
  runInTransaction(request: IdempotentRequest, operation: Operation): Promise<unknown> {
    return this.database.write(async (sql) => {
      const newRecord = this.createRecord(request);
      const record = await this.getOrInsert(sql, newRecord);
      if (record.encryptedResponse !== null) return this.readResponse(record, newRecord);

      const response = await operation();
      const encryptedResponse = this.crypto.encrypt(JSON.stringify({ response }));
      await sql.update(IdempotencyRecordEntity, record.id, { ...newRecord, encryptedResponse });
      await evictOldestRecords(sql, request.quotaGroup);
      return response;
    });
  }

  /** For an operation that waits for Redis, which no transaction may do. It must be safe to repeat. */
  async runThenRecord(request: IdempotentRequest, operation: Operation): Promise<unknown> {
    const newRecord = this.createRecord(request);
    const { id } = newRecord;
    const first = await this.claimOrWait(newRecord);
    if (first) return this.readResponse(first, newRecord);

    const response = await operation().catch(async (error: unknown) => {
      const claim = { id, encryptedResponse: IsNull() };
      await this.database
        .write((sql) => sql.delete(IdempotencyRecordEntity, claim))
        .catch(() => undefined);
      throw error;
    });
    // The change is made, so a failure to record it must not be reported as its failure.
    return this.runInTransaction(request, () => Promise.resolve(response)).catch(() => response);
  }

  async purgeExpired(): Promise<void> {
    const expiresMs = LessThanOrEqual(this.clock.nowMs());
    await this.database.write((sql) => sql.delete(IdempotencyRecordEntity, { expiresMs }));
  }

  /**
   * Inserts `newRecord` as a claim, unless the first request's response is recorded: that record is
   * returned. Waits while another request, on any node, holds the claim.
   */
  private async claimOrWait(
    newRecord: IdempotencyRecordEntity,
  ): Promise<IdempotencyRecordEntity | undefined> {
    const takeoverMs = performance.now() + CLAIM_TIMEOUT_MS;
    for (; ; await delay(CLAIM_POLL_INTERVAL_MS)) {
      const claim = { ...newRecord, requestDigest: randomUUID() };
      const record = await this.database.write((sql) => this.getOrInsert(sql, claim));
      if (record.encryptedResponse !== null) return record;
      const isOwnClaim = record.requestDigest === claim.requestDigest;
      if (isOwnClaim || performance.now() > takeoverMs) return undefined;
    }
  }

  /** A concurrent insert of the same id waits until the other transaction ends. */
  private async getOrInsert(
    sql: EntityManager,
    record: IdempotencyRecordEntity,
  ): Promise<IdempotencyRecordEntity> {
    const { id } = record;
    const expired = LessThanOrEqual(this.clock.nowMs());
    await sql.delete(IdempotencyRecordEntity, { id, expiresMs: expired });
    const insert = sql.createQueryBuilder().insert().into(IdempotencyRecordEntity);
    await insert.values(record).orIgnore().execute();
    return sql.findOneByOrFail(IdempotencyRecordEntity, { id });
  }

  private createRecord(request: IdempotentRequest): IdempotencyRecordEntity {
    return {
      id: this.computeDigest(request.identity),
      quotaGroup: request.quotaGroup,
      requestDigest: this.computeDigest(request.input),
      encryptedResponse: null,
      expiresMs: this.clock.nowMs() + RECORD_TTL_MS,
    };
  }

  private readResponse(first: IdempotencyRecordEntity, repeat: IdempotencyRecordEntity): unknown {
    if (first.requestDigest !== repeat.requestDigest) {
      throw new ApiError(
        'idempotency_key_reused',
        'Idempotency-Key was already used on this route with a different body or query. Send a new key.',
        { details: { field: 'Idempotency-Key' } },
      );
    }
    const json = this.crypto.decrypt(first.encryptedResponse as string);
    return (JSON.parse(json) as { response?: unknown }).response;
  }

  /** Keyed, because a body may contain a guessable secret. */
  private computeDigest(value: unknown): string {
    return createHmac('sha256', this.hmacKey).update(toCanonicalJson(value)).digest('base64url');
  }
}

async function evictOldestRecords(sql: EntityManager, quotaGroup: string): Promise<void> {
  const [oldestKept] = await sql.find(IdempotencyRecordEntity, {
    select: { expiresMs: true },
    where: { quotaGroup },
    order: { expiresMs: 'DESC' },
    skip: MAX_RECORDS_PER_GROUP - 1,
    take: 1,
  });
  if (!oldestKept) return;
  const expiresMs = LessThan(oldestKept.expiresMs);
  await sql.delete(IdempotencyRecordEntity, { quotaGroup, expiresMs });
}
