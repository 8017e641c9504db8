import { keepPreviousData } from '@tanstack/preact-query';
import type { EntryResponseDto } from '../../../../../src/modules/walk-in/entries/dto/entry-response.dto.js';
import type { QueueResponseDto } from '../../../../../src/modules/walk-in/queues/dto/queue-response.dto.js';
import { type QueryState, usePolling } from '../../../shared/use-polling.js';
import { FAST_POLL_MS, fetchApi, fetchItems } from '../../api.js';
import { QUEUES_PATH } from '../../paths.js';
import type { ApiError } from '../../../shared/request.js';

export type Entry = EntryResponseDto;
export type Queue = QueueResponseDto;

export interface DeskData {
  queues: Queue[];
  /** The first entries of all the queues, in the order in which Call next takes them. */
  queued: Entry[];
  /** Every counter's current entry, newest call first. */
  serving: Entry[];
}

/** Keeps each queue's own order. Between queues, priority comes first and then arrival. */
function mergeQueues(entryLists: Entry[][]): Entry[] {
  const remaining = entryLists.map((entries) => [...entries]);
  const merged: Entry[] = [];
  for (;;) {
    const [first] = remaining
      .flatMap((entries) => entries.slice(0, 1))
      .sort((a, b) => b.priority - a.priority || a.created_at.localeCompare(b.created_at));
    if (!first) return merged;
    merged.push(first);
    remaining.find((entries) => entries[0] === first)?.shift();
  }
}

function sortNewestFirst(entries: Entry[]): Entry[] {
  return entries.sort((a, b) => (b.finished_at ?? '').localeCompare(a.finished_at ?? ''));
}

/** Omits a queue that has been deleted. */
async function fetchFromEach<T>(
  queueIds: string[],
  fetchOne: (path: string) => Promise<T>,
): Promise<T[]> {
  const results = await Promise.all(
    queueIds.map((id) =>
      fetchOne(`${QUEUES_PATH}/${id}`).then(
        (result) => [result],
        (error: ApiError) => (error.code === 'not_found' ? [] : Promise.reject(error)),
      ),
    ),
  );
  return results.flat();
}

async function fetchDeskData(queueIds: string[], rowCount: number): Promise<DeskData> {
  const [queues, entryLists, servingLists] = await Promise.all([
    fetchFromEach(queueIds, (path) => fetchApi<Queue>(path)),
    fetchFromEach(queueIds, (path) => fetchItems<Entry>(`${path}/entries`, rowCount)),
    fetchFromEach(queueIds, (path) => fetchApi<{ data: Entry[] }>(`${path}/counters`)),
  ]);
  return {
    queues,
    queued: mergeQueues(entryLists).slice(0, rowCount),
    serving: sortNewestFirst(servingLists.flatMap(({ data }) => data)),
  };
}

export function useDeskData(queueIds: string[], rowCount: number): QueryState<DeskData> {
  return usePolling(
    `desk ${queueIds.join()} ${rowCount}`,
    () => fetchDeskData(queueIds, rowCount),
    () => FAST_POLL_MS,
    { placeholderData: keepPreviousData },
  );
}

/** The newest `rowCount` entries of the queues in a finished `state`. */
export function useFinishedEntries(
  queueIds: string[],
  state: string,
  rowCount: number,
): QueryState<Entry[]> {
  async function fetchEntries(): Promise<Entry[]> {
    const lists = await fetchFromEach(queueIds, (path) =>
      fetchItems<Entry>(`${path}/entries?state=${state}`, rowCount),
    );
    return sortNewestFirst(lists.flat()).slice(0, rowCount);
  }
  return usePolling(`${state} ${queueIds.join()} ${rowCount}`, fetchEntries, () => FAST_POLL_MS, {
    placeholderData: keepPreviousData,
  });
}
