import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { getShard } from '../../../infrastructure/redis/shards.js';
import type { FleetEntity } from '../../fleet-config/fleet.entity.js';
import { FleetScriptsService } from './fleet-scripts.service.js';
import * as scripts from './seat-scripts.js';

/** Redis operations on a ticket, other than a poll. */
@Injectable()
export class TicketStore {
  constructor(
    private readonly redis: RedisService,
    private readonly fleetScripts: FleetScriptsService,
  ) {}

  async cancel(fleet: FleetEntity, request: scripts.CancelRequest): Promise<void> {
    await this.fleetScripts.run(scripts.cancel, fleet, request);
  }

  /** Returns false unless the ticket is queued in this fleet or has a session there. */
  findWorkspaceId(fleetId: string, ticketKey: string): Promise<string | false> {
    const input = { fleet: fleetId, ticket: ticketKey };
    return this.redis.runScript(scripts.findTicketWorkspace, getShard(fleetId), input);
  }

  /** Reads a ticket without restarting its idle timeout. Returns null if it does not exist. */
  async findSnapshot(fleetId: string, ticketKey: string): Promise<scripts.TicketSnapshot | null> {
    const input = { fleet: fleetId, ticket: ticketKey };
    return (await this.redis.runScript(scripts.getTicket, getShard(fleetId), input)) || null;
  }
}
