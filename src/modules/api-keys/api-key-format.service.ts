import { createHash, createHmac, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { CryptoService } from '../../infrastructure/crypto/crypto.service.js';

const CHECK_DIGIT_COUNT = 12;

/**
 * A key is a prefix, 160 random bits and check digits that only this installation can compute.
 * The check digits grant nothing; they let a forged key be rejected without a query or a cache entry.
 */
@Injectable()
export class ApiKeyFormatService {
  private readonly hmacKey: Buffer;

  constructor(cryptoService: CryptoService) {
    this.hmacKey = cryptoService.deriveKey('key check digits');
  }

  generate(prefix: string): string {
    return this.appendCheckDigits(`${prefix}_${randomBytes(20).toString('hex')}`);
  }

  isWellFormed(key: string): boolean {
    return this.appendCheckDigits(key.slice(0, -CHECK_DIGIT_COUNT)) === key;
  }

  /** A fast hash is enough, since a key is random and not a password. */
  hash(key: string): string {
    return createHash('sha256').update(key).digest('base64url');
  }

  private appendCheckDigits(keyBody: string): string {
    const digits = createHmac('sha256', this.hmacKey).update(keyBody).digest('hex');
    return keyBody + digits.slice(0, CHECK_DIGIT_COUNT);
  }
}
