import { Injectable } from '@nestjs/common';
import { ApiError, assertFound, createValidationError } from '../../../common/errors/api-error.js';
import { createId } from '../../../common/ids.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import { unwrapResult } from './unwrap-result.js';
import type { WalkInQueueEntity } from '../queues/walk-in-queue.entity.js';
import { WalkInQueuesService } from '../queues/walk-in-queues.service.js';
import type { Entry, QueueSide } from '../store/entry.js';
import { getOpenStatus } from '../store/opening-hours.js';
import type { ActionGuards } from '../store/action-guards.js';
import { WalkInEntryStore } from '../store/walk-in-entry.store.js';
import type { ScriptResult } from '../store/walk-in-scripts.js';

/**
 * Moves an entry between two queues, which may be on different shards, in three idempotent steps: the
 * source releases the entry, the target accepts or rejects it, and the source commits or restores it.
 * After a crash, `WalkInTransferProcessor` runs the remaining steps.
 */
@Injectable()
export class TransfersService {
  constructor(
    private readonly entryStore: WalkInEntryStore,
    private readonly queues: WalkInQueuesService,
    private readonly clock: ClockService,
  ) {}

  /** Returns the entry in the queue `targetId`. */
  async transfer(
    source: WalkInQueueEntity,
    entryId: string,
    { targetId, to }: { targetId: string; to: QueueSide },
    guards: ActionGuards = {},
  ): Promise<Entry> {
    if (targetId === source.id) {
      throw createValidationError('queue_id', "must be a queue other than the entry's own");
    }
    const target = assertFound(
      await this.queues.find(source.workspaceId, targetId),
      'target queue',
    );
    const transfer = { queueId: targetId, entryId: createId('e'), to };
    const rejection = await this.predictRejection(target);
    const result = await this.entryStore.beginTransfer(
      source,
      entryId,
      transfer,
      rejection,
      guards,
    );
    const entry = unwrapResult(result, result.outcome === rejection ? target : source);
    return unwrapResult(await this.resume(source, entry), target);
  }

  /** Runs the remaining steps for an entry in the state `transferred`. Returns the target's result. */
  async resume(source: WalkInQueueEntity, entry: Entry): Promise<ScriptResult> {
    const { transfer } = entry;
    if (!transfer) throw new ApiError('gone', 'This entry is not being transferred.');
    const target = await this.queues.find(source.workspaceId, transfer.queueId);
    if (!transfer.isPending) {
      const targetEntry = target && (await this.entryStore.getEntry(target, transfer.entryId));
      return targetEntry ? { outcome: 'repeated', entry: targetEntry } : { outcome: 'no_entry' };
    }

    const result: ScriptResult = target
      ? await this.entryStore.acceptTransfer(target, source.id, entry, transfer)
      : { outcome: 'no_queue' };
    await this.entryStore.endTransfer(source, entry.id, {
      targetEntryId: transfer.entryId,
      isAccepted: result.entry !== undefined,
      targetTtlS: target?.settings.entry_ttl ?? 0,
    });
    return result;
  }

  /** Checked first, so that a rejected transfer normally moves nobody in the source queue. */
  private async predictRejection(
    target: WalkInQueueEntity,
  ): Promise<'queue_closed' | 'queue_full' | undefined> {
    if (!getOpenStatus(target.settings, this.clock.nowMs()).isOpen) return 'queue_closed';
    const { length } = await this.entryStore.getOverview(target);
    return length >= target.settings.max_entries ? 'queue_full' : undefined;
  }
}
