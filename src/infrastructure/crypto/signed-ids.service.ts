import { createHmac } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { EntityTarget } from 'typeorm';
import { createId } from '../../common/ids.js';
import { DatabaseService } from '../database/database.service.js';
import { CryptoService } from './crypto.service.js';

const CHECK_DIGIT_COUNT = 6;

type EntityWithId = EntityTarget<{ id: string }>;

/**
 * Ids that end in check digits which only this installation can compute, for rows that untrusted
 * clients look up. The digits grant nothing; they let a made-up id be rejected without a query.
 */
@Injectable()
export class SignedIdsService {
  private readonly hmacKey: Buffer;
  /** The ids of rows from release 0.1.0, which have no check digits. No row is added to them. */
  private readonly unsignedIdsByEntity = new Map<EntityWithId, Promise<Set<string>>>();

  constructor(
    private readonly database: DatabaseService,
    crypto: CryptoService,
  ) {
    this.hmacKey = crypto.deriveKey('id check digits');
  }

  createId(prefix: string): string {
    return this.replaceCheckDigits(createId(prefix));
  }

  /** False if `entity` has never had a row with `id`. */
  async mayExist(entity: EntityWithId, id: string): Promise<boolean> {
    if (this.isSigned(id)) return true;
    const unsignedIds = this.unsignedIdsByEntity.getOrInsertComputed(entity, () =>
      this.loadUnsignedIds(entity),
    );
    return (await unsignedIds).has(id);
  }

  private async loadUnsignedIds(entity: EntityWithId): Promise<Set<string>> {
    try {
      const rows = await this.database.read((sql) => sql.find(entity, { select: { id: true } }));
      return new Set(rows.map(({ id }) => id).filter((id) => !this.isSigned(id)));
    } catch (error) {
      this.unsignedIdsByEntity.delete(entity);
      throw error;
    }
  }

  private isSigned(id: string): boolean {
    return this.replaceCheckDigits(id) === id;
  }

  private replaceCheckDigits(id: string): string {
    const idBody = id.slice(0, -CHECK_DIGIT_COUNT);
    const digits = createHmac('sha256', this.hmacKey).update(idBody).digest('hex');
    return idBody + digits.slice(0, CHECK_DIGIT_COUNT);
  }
}
