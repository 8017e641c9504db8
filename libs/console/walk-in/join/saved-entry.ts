import type { CustomerResponseDto } from '../../../../src/modules/walk-in/public/dto/public-responses.dto.js';
import type { ApiError } from '../../shared/request.js';
import { readStorage, writeStorage } from '../../shared/storage.js';
import { getStatusToken, sendPublicRequest } from '../public-api.js';
import { createJoinToken } from './join-form.js';

/** A join leaves the page, so one page needs one token. It also works with storage blocked. */
const PAGE_JOIN_TOKEN = createJoinToken();

/** This browser's entry in the queue, if it has one that can still be read. */
export async function fetchSavedEntry(queueId: string): Promise<CustomerResponseDto | undefined> {
  const token = readStorage('localStorage', `queues/${queueId}`);
  if (!token) return undefined;
  return sendPublicRequest<CustomerResponseDto>('GET', `entries/${token}`).catch(
    (error: ApiError) => {
      if (error.code !== 'not_found') throw error;
      for (const name of ['queues', 'join-token'])
        writeStorage('localStorage', `${name}/${queueId}`, null);
      return undefined;
    },
  );
}

/**
 * One token for every join that follows `previousEntry`, from any tab or reload, so that together
 * they make one entry.
 */
export function getJoinToken(queueId: string, previousEntry?: CustomerResponseDto): string {
  const prefix = `${previousEntry ? getStatusToken(previousEntry) : ''} `;
  const saved = readStorage('localStorage', `join-token/${queueId}`);
  const joinToken = saved?.startsWith(prefix) ? saved.slice(prefix.length) : PAGE_JOIN_TOKEN;
  writeStorage('localStorage', `join-token/${queueId}`, prefix + joinToken);
  return joinToken;
}

export function saveEntry(queueId: string, entry: CustomerResponseDto): void {
  writeStorage('localStorage', `queues/${queueId}`, getStatusToken(entry));
}
