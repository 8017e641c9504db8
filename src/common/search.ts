import { setImmediate } from 'node:timers/promises';
import { createPage, type Page, type PageRequest } from './pagination.js';

const SEARCH_BATCH_SIZE = 500;

export const SORT_ORDERS = ['asc', 'desc'] as const;

export interface SearchRequest extends PageRequest {
  search?: string;
  order?: (typeof SORT_ORDERS)[number];
}

interface SearchSource<T> {
  /** Returns up to `count` items that follow `cursor` in the requested order. */
  readBatch: (cursor: string | undefined, count: number) => Promise<T[]>;
  getCursor: (item: T) => string;
  getSearchTexts: (item: T) => (string | null | undefined)[];
}

/** Returns one page of matches. It filters here, because SQLite folds the case of ASCII only. */
export async function searchPage<T>(
  { limit, cursor, search = '' }: SearchRequest,
  { readBatch, getCursor, getSearchTexts }: SearchSource<T>,
): Promise<Page<T>> {
  const term = foldCase(search.trim());
  const isMatch = (item: T): boolean =>
    getSearchTexts(item).some((text) => foldCase(text ?? '').includes(term));
  const batchSize = term ? SEARCH_BATCH_SIZE : limit + 1;
  const matches: T[] = [];
  for (;;) {
    const batch = await readBatch(cursor, batchSize);
    matches.push(...batch.filter(isMatch));
    if (matches.length > limit || batch.length < batchSize) break;
    cursor = getCursor(batch.at(-1) as T);
    // SQLite's queries are synchronous, so a long scan would block other requests.
    await setImmediate();
  }
  return createPage(matches, limit, getCursor);
}

/** Uses upper case, which has no context-dependent letters such as the final sigma. */
function foldCase(text: string): string {
  return text.normalize('NFKC').toUpperCase();
}
