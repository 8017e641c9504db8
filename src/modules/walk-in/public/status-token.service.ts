import { Injectable } from '@nestjs/common';
import { ApiError } from '../../../common/errors/api-error.js';
import { TransfersService } from '../entries/transfers.service.js';
import { unwrapResult } from '../entries/unwrap-result.js';
import { PublicUrlService } from '../public-url.service.js';
import type { WalkInQueueEntity } from '../queues/walk-in-queue.entity.js';
import { WalkInQueuesService } from '../queues/walk-in-queues.service.js';
import type { Entry, EntryRef } from '../store/entry.js';
import { WalkInEntryStore } from '../store/walk-in-entry.store.js';
import type { ScriptResult } from '../store/walk-in-scripts.js';

const MAX_TRANSFER_COUNT = 100;

const NOT_FOUND_MESSAGES = {
  invalid_token: 'The status token is malformed, or its signature is invalid.',
  queue_deleted: "The entry's queue has been deleted.",
  entry_deleted: 'The entry has finished, and its retention of 24 hours has ended.',
};

export type EntryAction = (queue: WalkInQueueEntity, entryId: string) => Promise<ScriptResult>;

/** Resolves a status token to its customer's current entry, following transfers. */
@Injectable()
export class StatusTokenService {
  constructor(
    private readonly queues: WalkInQueuesService,
    private readonly entryStore: WalkInEntryStore,
    private readonly transfers: TransfersService,
    private readonly publicUrls: PublicUrlService,
  ) {}

  /** Runs `action` on each entry in turn, so it must not change a transferred one. */
  async runOnEntry(
    token: string,
    action: EntryAction,
  ): Promise<{ queue: WalkInQueueEntity; entry: Entry }> {
    let ref: EntryRef | null = this.publicUrls.verifyToken(token);
    if (!ref) throw createNotFoundError('invalid_token');

    for (let transferCount = 0; ; transferCount++) {
      const queue: WalkInQueueEntity | null = await this.queues.findById(ref.queueId);
      const result: ScriptResult | null = queue && (await action(queue, ref.entryId));
      if (!queue || !result?.entry) {
        ref = await this.entryStore.getRedirect(ref);
        if (!ref) throw createNotFoundError(queue ? 'entry_deleted' : 'queue_deleted');
      } else if (!result.entry.transfer || transferCount >= MAX_TRANSFER_COUNT) {
        return { queue, entry: unwrapResult(result, queue) };
      } else if (result.entry.transfer.isPending) {
        await this.transfers.resume(queue, result.entry);
      } else {
        ref = result.entry.transfer;
      }
    }
  }
}

function createNotFoundError(reason: keyof typeof NOT_FOUND_MESSAGES): ApiError {
  return new ApiError('not_found', NOT_FOUND_MESSAGES[reason], { details: { reason } });
}
