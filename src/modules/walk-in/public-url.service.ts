import { createHmac, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Config } from '../../infrastructure/config/config.js';
import { CryptoService } from '../../infrastructure/crypto/crypto.service.js';

/** Letters and digits at both ends: messaging apps leave trailing punctuation out of a link. */
const TOKEN_PATTERN = /^([0-9a-z]{1,32})-([0-9a-z]{1,32})-([0-9a-f]{24})$/;

/** Builds the public pages' URLs. A status URL contains a signed token, which is not stored. */
@Injectable()
export class PublicUrlService {
  private readonly key: Buffer;

  constructor(
    private readonly config: Config,
    crypto: CryptoService,
  ) {
    this.key = crypto.deriveKey('walk-in status tokens');
  }

  getJoinUrl(queueId: string): string {
    return `${this.config.publicUrl}/q/${queueId}`;
  }

  getBoardUrl(queueId: string): string {
    return `${this.getJoinUrl(queueId)}/board`;
  }

  getStatusUrl(queueId: string, entryId: string): string {
    const [queue, entry] = [queueId.slice('q_'.length), entryId.slice('e_'.length)];
    return `${this.config.publicUrl}/t/${queue}-${entry}-${this.sign(queue, entry)}`;
  }

  /** Returns the ids in a status token, or null if it is malformed or its signature is invalid. */
  verifyToken(token: string): { queueId: string; entryId: string } | null {
    const [, queue, entry, signature] = TOKEN_PATTERN.exec(token) ?? [];
    if (!queue || !entry || !signature) return null;
    const isSignatureValid = timingSafeEqual(
      Buffer.from(signature),
      Buffer.from(this.sign(queue, entry)),
    );
    return isSignatureValid ? { queueId: `q_${queue}`, entryId: `e_${entry}` } : null;
  }

  private sign(queue: string, entry: string): string {
    return createHmac('sha256', this.key).update(`${queue}-${entry}`).digest('hex').slice(0, 24);
  }
}
