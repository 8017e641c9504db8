import { createHmac, randomUUID, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { CryptoService } from '../../../infrastructure/crypto/crypto.service.js';

const UUID = /^\s*[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12}\s*$/i;
const SEED_BYTES = 10;
const MAC_BYTES = 6;

/** Converts a ticket's UUID to its Redis key, 14 bytes shorter. Returns undefined for a non-UUID. */
export function parseTicketId(id: unknown): string | undefined {
  if (typeof id !== 'string' || !UUID.test(id)) return undefined;
  return Buffer.from(id.trim().replaceAll('-', ''), 'hex').toString('base64url');
}

export function formatTicketId(key: string): string {
  const hex = Buffer.from(key, 'base64url').toString('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

/**
 * Generates ticket keys. Each ends in a MAC over its workspace id, so that an expired ticket can
 * be verified indefinitely without stored state.
 */
@Injectable()
export class TicketKeysService {
  private readonly secret: Buffer;

  constructor(crypto: CryptoService) {
    this.secret = crypto.deriveKey('ticket ids');
  }

  generateKey(workspaceId: string): string {
    return this.signSeed(workspaceId, Buffer.from(randomUUID().replaceAll('-', ''), 'hex'));
  }

  /** Derives the ticket key of an `Idempotency-Key` deterministically. `client` lists what identifies its sender. */
  deriveKey(workspaceId: string, client: string[], idempotencyKey: string): string {
    const seed = this.computeHmac(JSON.stringify([workspaceId, ...client, idempotencyKey]));
    // Sets the version and variant bits of a version 4 UUID.
    seed.writeUInt8((seed.readUInt8(6) & 0x0f) | 0x40, 6);
    seed.writeUInt8((seed.readUInt8(8) & 0x3f) | 0x80, 8);
    return this.signSeed(workspaceId, seed);
  }

  verifyKey(workspaceId: string, key: string): boolean {
    const expected = this.signSeed(workspaceId, Buffer.from(key, 'base64url'));
    return timingSafeEqual(Buffer.from(expected), Buffer.from(key));
  }

  /** Writes the MAC into `bytes` after the seed, and returns the key. */
  private signSeed(workspaceId: string, bytes: Buffer): string {
    const mac = this.computeHmac(`${workspaceId} ${bytes.toString('hex', 0, SEED_BYTES)}`);
    mac.copy(bytes, SEED_BYTES, 0, MAC_BYTES);
    return bytes.toString('base64url', 0, SEED_BYTES + MAC_BYTES);
  }

  private computeHmac(text: string): Buffer {
    return createHmac('sha256', this.secret).update(text).digest();
  }
}
