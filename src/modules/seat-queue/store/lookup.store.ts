import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { toArray } from '../../../infrastructure/redis/script.js';
import { getShard, SHARDS } from '../../../infrastructure/redis/shards.js';
import * as scripts from './lookup-scripts.js';
import type { TicketRef } from './seat-scripts.js';

const WORKSPACES_PER_CALL = 50;

/** Redis operations of the lookup routes. None restarts an idle timeout. */
@Injectable()
export class LookupStore {
  constructor(private readonly redis: RedisService) {}

  /** Returns the first `limit` tickets after `afterOrder`, of `subject` or else of `workspaces`. */
  async findTickets(search: scripts.TicketSearch): Promise<scripts.OrderedTicket[]> {
    const remainingWorkspaces = [...(search.workspaces ?? [])];
    let tickets: scripts.OrderedTicket[] = [];
    let afterMember: string | undefined;
    do {
      const batch = await this.redis.runScript(scripts.findTickets, getShard(search.fleet), {
        ...search,
        workspaces: remainingWorkspaces.splice(0, WORKSPACES_PER_CALL),
        beforeOrder: tickets[search.limit - 1]?.order,
        afterMember,
      });
      tickets = [...tickets, ...toArray(batch.tickets)]
        .sort((left, right) => left.order - right.order)
        .slice(0, search.limit);
      afterMember = batch.nextMember;
    } while (afterMember !== undefined || remainingWorkspaces.length > 0);
    return tickets;
  }

  /** Omits the tickets that are not live. */
  async describeTickets(
    fleet: string,
    keys: string[],
  ): Promise<{ nowMs: number; tickets: scripts.TicketDescription[] }> {
    const input = { fleet, tickets: keys };
    const result = await this.redis.runScript(scripts.describeTickets, getShard(fleet), input);
    return { nowMs: result.nowMs, tickets: toArray(result.tickets) };
  }

  setTicketPriority(ref: TicketRef, priority: number): Promise<boolean> {
    const input = { ...ref, priority };
    return this.redis.runScript(scripts.setTicketPriority, getShard(ref.fleet), input);
  }

  /** Returns the ticket's workspace id, or false if the ticket is not live. */
  removeTicket(ref: TicketRef): Promise<string | false> {
    return this.redis.runScript(scripts.removeTicket, getShard(ref.fleet), ref);
  }

  /** Returns at least the first `limit` matches on each shard, unsorted. `filter` must not be empty. */
  async listSessions(
    filter: scripts.LookupFilter,
    afterSortKey: string,
    limit: number,
  ): Promise<scripts.IndexedSession[]> {
    const shards = filter.fleet ? [getShard(filter.fleet)] : SHARDS;
    const lists = shards.map(async (shard) => {
      const sessions: scripts.IndexedSession[] = [];
      let after: string | undefined = afterSortKey;
      while (after !== undefined && sessions.length < limit) {
        const input: scripts.LookupFilter & { after: string } = { ...filter, after };
        const batch = await this.redis.runScript(scripts.listSessions, shard, { ...input, limit });
        sessions.push(...toArray(batch.sessions));
        after = batch.next;
      }
      return sessions;
    });
    return (await Promise.all(lists)).flat();
  }
}
