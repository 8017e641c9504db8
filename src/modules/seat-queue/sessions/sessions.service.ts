import { Injectable } from '@nestjs/common';
import { ApiError, assertFound } from '../../../common/errors/api-error.js';
import type { Principal } from '../../auth/principal.js';
import { SessionTokensService } from '../../auth/session-tokens.service.js';
import type { EndDeferral, Session, SessionRef } from '../store/seat-scripts.js';
import { SessionStore } from '../store/session.store.js';
import { toSessionGrant } from '../tickets/session-grant.js';
import type { SessionExpiryDto } from './dto/session.dto.js';

/** A session that has ended, or that belongs to another owner, is treated as not found. */
@Injectable()
export class SessionsService {
  constructor(
    private readonly sessionStore: SessionStore,
    private readonly sessionTokens: SessionTokensService,
  ) {}

  async getOrThrow(ref: SessionRef): Promise<Session> {
    return assertFound((await this.sessionStore.read(ref)) || null, 'session');
  }

  async recordHeartbeat(ref: SessionRef): Promise<Session> {
    return assertFound((await this.sessionStore.recordHeartbeat(ref)) || null, 'session');
  }

  /** Returns a new token if `principal` is a session token that an extension has outdated. */
  renewToken({ kind, expiresMs }: Principal, session: Session): SessionExpiryDto | undefined {
    const isOutdated = kind === 'session' && expiresMs !== session.expiresS * 1000;
    return isOutdated ? this.toExpiryResponse(session) : undefined;
  }

  async extend(ref: SessionRef): Promise<SessionExpiryDto> {
    const result = assertFound((await this.sessionStore.extend(ref)) || null, 'session');
    if (result.outcome === 'extended') return this.toExpiryResponse(result.session);
    const message =
      result.maxSeats === undefined
        ? "A waiting ticket could take this session's seat."
        : `The workspace's seat count ${result.heldCount} exceeds its max_seats (${result.maxSeats}).`;
    throw new ApiError(result.outcome, message);
  }

  /** Idempotent: succeeds even if the session is not found. */
  async end(ref: SessionRef, defer: EndDeferral): Promise<void> {
    await this.sessionStore.end(ref, defer);
  }

  private toExpiryResponse(session: Session): SessionExpiryDto {
    return {
      session_id: session.id,
      session_token: this.sessionTokens.sign(toSessionGrant(session)),
      expires_at: session.expiresS,
    };
  }
}
