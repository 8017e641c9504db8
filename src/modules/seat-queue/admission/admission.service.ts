import { Injectable } from '@nestjs/common';
import { ApiError } from '../../../common/errors/api-error.js';
import type { Principal } from '../../auth/principal.js';
import { SessionTokensService } from '../../auth/session-tokens.service.js';
import type { FleetEntity } from '../../fleet-config/fleet.entity.js';
import { FleetRepository } from '../../fleet-config/fleet.repository.js';
import { normalizeClientIp } from '../../rate-limit/client-ip.js';
import type { JoinClient } from '../../rate-limit/join-client.js';
import { JoinRateLimiterService } from '../../rate-limit/join-rate-limiter.service.js';
import { WorkspaceLimiterService } from '../../rate-limit/workspace-limiter.service.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import { PositionSubscriptionService } from '../events/position-subscription.service.js';
import type { Poll, SeatUser, Session } from '../store/seat-scripts.js';
import { toSessionGrant } from '../tickets/session-grant.js';
import { formatTicketId, TicketKeysService } from '../tickets/ticket-keys.service.js';
import { type TicketPollResult, TicketsService } from '../tickets/tickets.service.js';
import { assertPersonaAllowed, findListedSpelling } from './persona-checks.js';
import type { AdmissionOptions } from './admission-options.parser.js';
import type { QueuedResponseDto, ReadyResponseDto } from './dto/admission.dto.js';

export interface AdmissionInput {
  options: AdmissionOptions;
  subject: string | undefined;
  /** The key of `queue_ticket`; undefined if that is absent or not a UUID. */
  ticketKey: string | undefined;
  idempotencyKey: string | undefined;
  /** Set by the gate: see `Poll`. */
  sessionIdleS?: number;
  /** Not called for a poll of a live ticket, which needs no metadata. */
  getMetadata: () => string | undefined;
  /** Not called for a poll of a live ticket, which needs no IP address. */
  getJoinClient: () => JoinClient;
}

type ReadyResponse = Omit<ReadyResponseDto, keyof SeatUser> & { user: SeatUser | undefined };

/** Handles a mint: polls or claims an existing ticket, or else admits the request as a join. */
@Injectable()
export class AdmissionService {
  constructor(
    private readonly fleetRepository: FleetRepository,
    private readonly tickets: TicketsService,
    private readonly ticketKeys: TicketKeysService,
    private readonly joinRateLimiter: JoinRateLimiterService,
    private readonly workspaceLimiter: WorkspaceLimiterService,
    private readonly positionSubscriptions: PositionSubscriptionService,
    private readonly sessionTokens: SessionTokensService,
  ) {}

  async admit(
    principal: Principal,
    workspace: WorkspaceEntity,
    input: AdmissionInput,
  ): Promise<ReadyResponse | QueuedResponseDto> {
    const { options, subject, getJoinClient } = input;
    const { persona, priority, notify } = options;
    const fleet = workspace.fleetId && (await this.fleetRepository.findCached(workspace.fleetId));
    if (!fleet) throw new ApiError('no_fleet', `Workspace ${workspace.id} has no fleet.`);

    const isSecretKey = principal.kind === 'secret' || undefined;
    const poll: Poll = {
      fleet: fleet.id,
      revision: fleet.revision,
      workspace: workspace.id,
      credential: principal.id,
      persona,
      notify: isSecretKey ? (notify ?? false) : undefined,
      isSecretKey,
      sessionIdleS: input.sessionIdleS,
    };
    if (subject !== undefined && workspace.onePerSubject) {
      poll.user = { subject, issuer: principal.issuer };
      poll.onePerSubject = true;
    }

    // Limits apply only to joins, so first poll each ticket that the request may refer to.
    let expiredKey: string | undefined;
    for (const candidateKey of this.getCandidateKeys(principal, workspace, input)) {
      const result = await this.workspaceLimiter.runPoll(
        workspace.id,
        candidateKey || subject,
        () => this.tickets.poll(fleet, poll, candidateKey),
      );
      if (result.outcome === 'persona_mismatch') assertPersonaAllowed(workspace, persona);
      if (result.outcome !== 'unknown') return this.toResponse(fleet, poll, candidateKey, result);
      // An expired ticket of this workspace rejoins with the same key.
      if (candidateKey && this.ticketKeys.verifyKey(workspace.id, candidateKey)) {
        expiredKey = candidateKey;
        break;
      }
    }

    assertPersonaAllowed(workspace, persona);
    const metadata = input.getMetadata();
    if (subject !== undefined || metadata !== undefined) {
      poll.user = { subject, issuer: principal.issuer, metadata };
    }
    poll.join = {
      priority:
        priority ?? Math.min(principal.priority ?? workspace.priority, workspace.maxPriority),
      maxActive: workspace.maxActive ?? undefined,
      limits: workspace.limits,
      hasPositionSubscribers: await this.positionSubscriptions.hasSubscribers(workspace.id),
      rejoin: expiredKey ? true : undefined,
    };
    const ticketKey = expiredKey ?? this.ticketKeys.generateKey(workspace.id);
    const joinResult = await this.workspaceLimiter.runPoll(workspace.id, undefined, () =>
      this.joinRateLimiter.runJoin(
        getJoinClient(),
        () => this.join(fleet, workspace, poll, ticketKey),
        (result) => 'joined' in result,
      ),
    );
    return this.toResponse(fleet, poll, ticketKey, joinResult);
  }

  /** A persona that no pod lists may wait, so that a fleet can scale from zero, unless it is misspelled. */
  private async join(
    fleet: FleetEntity,
    workspace: WorkspaceEntity,
    poll: Poll,
    ticketKey: string,
  ): Promise<TicketPollResult> {
    const result = await this.tickets.poll(fleet, poll, ticketKey);
    if (result.outcome !== 'persona_unlisted' || !poll.join || !poll.persona) return result;
    const spelling = findListedSpelling(workspace, poll.persona, result.listedPersonas);
    if (spelling !== undefined) return { ...result, listedPersonas: [spelling] };
    const join = { ...poll.join, allowsUnlistedPersona: true } as const;
    return this.tickets.poll(fleet, { ...poll, join }, ticketKey);
  }

  /** Yields the keys to poll before joining. '' finds only the subject's ticket or session. */
  private *getCandidateKeys(
    principal: Principal,
    workspace: WorkspaceEntity,
    input: AdmissionInput,
  ): Generator<string> {
    const { ticketKey, idempotencyKey, subject } = input;
    if (ticketKey) yield ticketKey;
    if (idempotencyKey) {
      yield this.ticketKeys.deriveKey(
        workspace.id,
        identifySender(principal, input),
        idempotencyKey,
      );
    } else if (!ticketKey && subject !== undefined && workspace.onePerSubject) {
      yield '';
    }
  }

  private toResponse(
    fleet: FleetEntity,
    poll: Poll,
    ticketKey: string,
    result: TicketPollResult,
  ): ReadyResponse | QueuedResponseDto {
    const retryAfterS = fleet.settings.retry_after_s;
    switch (result.outcome) {
      case 'queued':
        return {
          status: 'queued',
          queue_ticket: formatTicketId(result.ticket ?? ticketKey),
          position: result.position,
          eta_seconds: result.etaSeconds,
          retry_after: result.retryAfterS,
          state: result.claimDeadline ? 'claimable' : 'waiting',
          claim_deadline: result.claimDeadline,
          opens_at: result.opensAt,
        };
      case 'ready':
        return this.toReadyResponse(result.session, result.connectUrl);
      case 'unknown':
        throw new Error('poll.lua returned the outcome "unknown" for a poll with join options.');
      case 'persona_unlisted': {
        const message = `No pod lists persona ${JSON.stringify(poll.persona)}. A pod lists ${JSON.stringify(result.listedPersonas[0])}.`;
        throw new ApiError('persona_not_found', message);
      }
      case 'persona_mismatch': {
        const message = `persona ${JSON.stringify(poll.persona)} differs from the ticket's persona.`;
        throw new ApiError(result.outcome, message, { retryAfterS });
      }
      case 'ticket_claimed': {
        const message = 'queue_ticket has a live session, which another credential claimed.';
        throw new ApiError(result.outcome, message);
      }
      case 'ticket_cancelled': {
        const message = `queue_ticket was cancelled before its claim_deadline (${result.claimDeadline}). Mint without it to join again.`;
        throw new ApiError(result.outcome, message);
      }
      case 'quota_exceeded': {
        const message = `Active ticket and session count ${result.count} has reached max_active (${result.limit}).`;
        throw new ApiError(result.outcome, message, { retryAfterS });
      }
      case 'queue_full': {
        const owner = result.isWorkspaceLimit ? 'workspace' : 'fleet';
        const message = `The ${owner}'s waiting count ${result.count} has reached its max_waiting (${result.limit}).`;
        throw new ApiError(result.outcome, message, { retryAfterS });
      }
    }
  }

  private toReadyResponse(session: Session, connectUrl: string | undefined): ReadyResponse {
    return {
      status: 'ready',
      session_id: session.id,
      session_token: this.sessionTokens.sign(toSessionGrant(session)),
      pod_host: session.host,
      connect_url: connectUrl ?? null,
      expires_at: session.expiresS,
      user: session.user,
    };
  }
}

/** The scope of an `Idempotency-Key`, so that two users who send the same one share no ticket. */
function identifySender(
  principal: Principal,
  { subject, getJoinClient }: AdmissionInput,
): string[] {
  if (principal.kind === 'publishable' || principal.kind === 'device') {
    return [principal.id, normalizeClientIp(getJoinClient().ip)];
  }
  return principal.kind === 'secret' && subject !== undefined
    ? [principal.id, subject]
    : [principal.id];
}
