import { Injectable } from '@nestjs/common';
import { sum } from 'd3-array';
import { type EntityTarget, type FindOptionsWhere, In } from 'typeorm';
import { DatabaseService } from '../../infrastructure/database/database.service.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { ApiKeyEntity } from '../api-keys/api-key.entity.js';
import { FleetRepository } from '../fleet-config/fleet.repository.js';
import { FleetsService } from '../fleets/fleets.service.js';
import { IssuerEntity } from '../issuers/issuer.entity.js';
import { FleetStateStore } from '../seat-queue/store/fleet-state.store.js';
import { WalkInQueueEntity } from '../walk-in/queues/walk-in-queue.entity.js';
import { WalkInQueuesService } from '../walk-in/queues/walk-in-queues.service.js';
import { EndpointEntity } from '../webhooks/endpoints/endpoint.entity.js';
import { WorkspaceEntity } from '../workspaces/workspace.entity.js';
import { WorkspacesService } from '../workspaces/workspaces.service.js';
import type { ImpactResponseDto } from './dto/impact.dto.js';

/** Counts what the deletion of an account, a workspace or a fleet would end. */
@Injectable()
export class ImpactService {
  constructor(
    private readonly database: DatabaseService,
    private readonly accounts: AccountsService,
    private readonly workspaces: WorkspacesService,
    private readonly fleets: FleetsService,
    private readonly fleetRepository: FleetRepository,
    private readonly fleetState: FleetStateStore,
    private readonly queues: WalkInQueuesService,
  ) {}

  async getAccountImpact(accountId: string): Promise<ImpactResponseDto> {
    await this.accounts.getOrThrow(accountId);
    const impact = await this.countOwnedByWorkspaces(
      await this.workspaces.listByAccount(accountId),
    );
    return {
      ...impact,
      keys: impact.keys + (await this.countRows(ApiKeyEntity, { accountId })),
      issuers: await this.countRows(IssuerEntity, { accountId }),
    };
  }

  async getWorkspaceImpact(id: string): Promise<ImpactResponseDto> {
    return this.countOwnedByWorkspaces([await this.workspaces.getOrThrow(id)]);
  }

  async getFleetImpact(fleetId: string): Promise<ImpactResponseDto> {
    const stats = await this.fleets.getStats(await this.fleets.getOrThrow(fleetId));
    return {
      workspaces: await this.countRows(WorkspaceEntity, { fleetId }),
      keys: await this.countRows(ApiKeyEntity, { fleetId }),
      issuers: 0,
      webhook_endpoints: 0,
      walk_in_queues: 0,
      walk_in_entries: 0,
      tickets: stats.waiting + stats.reserved,
      sessions: stats.seated,
    };
  }

  private async countOwnedByWorkspaces(workspaces: WorkspaceEntity[]): Promise<ImpactResponseDto> {
    const workspaceIds = workspaces.map(({ id }) => id);
    const isOwned = { workspaceId: In(workspaceIds) };
    const queues = await this.database.read((sql) => sql.findBy(WalkInQueueEntity, isOwned));
    let entryCount = 0;
    for (const queue of queues) entryCount += (await this.queues.getOverview(queue)).length;
    // Sessions outlive a move, so they may be in any fleet.
    const fleetIds = await this.fleetRepository.listIds();
    const usages = await Promise.all(
      fleetIds.map((fleetId) => this.fleetState.getWorkspaceUsage(fleetId, workspaceIds)),
    );
    return {
      workspaces: workspaces.length,
      keys: await this.countRows(ApiKeyEntity, isOwned),
      issuers: 0,
      webhook_endpoints: await this.countRows(EndpointEntity, isOwned),
      walk_in_queues: queues.length,
      walk_in_entries: entryCount,
      tickets: sum(usages, ({ tickets }) => tickets),
      sessions: sum(usages, ({ sessions }) => sessions),
    };
  }

  private countRows<Row extends object>(
    entity: EntityTarget<Row>,
    where: NoInfer<FindOptionsWhere<Row>>,
  ): Promise<number> {
    return this.database.read((sql) => sql.countBy(entity, where));
  }
}
