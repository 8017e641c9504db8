import { Injectable } from '@nestjs/common';
import { FleetRepository } from '../../fleet-config/fleet.repository.js';
import { WorkspaceLimiterService } from '../../rate-limit/workspace-limiter.service.js';
import type { Poll } from '../store/seat-scripts.js';
import { TicketsService } from '../tickets/tickets.service.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import type { TicketStatusResponseDto } from './dto/ticket-status.dto.js';

/** Identical for every fleet, so that it reveals nothing about another workspace's ticket. */
const EXPIRED_STATUS: TicketStatusResponseDto = { state: 'expired', retry_after: 3 };

/** The ticket that a request refers to. If `workspace` or `key` is undefined, its status is `expired`. */
export interface TicketLookup {
  workspace: WorkspaceEntity | undefined;
  key: string | undefined;
  isSecretKey: true | undefined;
}

@Injectable()
export class QueueStatusService {
  constructor(
    private readonly fleetRepository: FleetRepository,
    private readonly tickets: TicketsService,
    private readonly workspaceLimiter: WorkspaceLimiterService,
  ) {}

  /** Also restarts the ticket's idle timeout. With `stream`, its later changes are published. */
  async getStatus(
    { workspace, key, isSecretKey }: TicketLookup,
    stream?: Poll['stream'],
  ): Promise<TicketStatusResponseDto> {
    const fleet =
      key && workspace?.fleetId && (await this.fleetRepository.findCached(workspace.fleetId));
    if (!fleet) return EXPIRED_STATUS;
    const poll: Poll = {
      fleet: fleet.id,
      revision: fleet.revision,
      workspace: workspace.id,
      stream,
      isSecretKey,
    };
    const result = await this.workspaceLimiter.runPoll(workspace.id, key, () =>
      this.tickets.poll(fleet, poll, key),
    );
    if (result.outcome !== 'queued') {
      return 'claimed' in result && result.claimed
        ? { ...EXPIRED_STATUS, claimed: true }
        : EXPIRED_STATUS;
    }
    return {
      state: result.claimDeadline ? 'claimable' : 'waiting',
      position: result.position,
      eta_seconds: result.etaSeconds,
      claim_deadline: result.claimDeadline,
      opens_at: result.opensAt,
      retry_after: result.retryAfterS,
    };
  }

  async cancelTicket(
    { workspace, key, isSecretKey }: TicketLookup,
    isDeferred: boolean,
  ): Promise<void> {
    const fleet =
      key && workspace?.fleetId && (await this.fleetRepository.findCached(workspace.fleetId));
    if (!fleet) return;
    await this.tickets.cancel(fleet, {
      workspace: workspace.id,
      ticket: key,
      isDeferred,
      isSecretKey,
    });
  }
}
